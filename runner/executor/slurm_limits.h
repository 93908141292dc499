/* How much to ask for. Nothing here touches the machine. */
#ifndef CUSWEEP_EXECUTOR_SLURM_LIMITS_H
#define CUSWEEP_EXECUTOR_SLURM_LIMITS_H

#include "executor/executor.h"
#include "matrix/slurm.h"

typedef struct {
    long cores;
    long memory_mb; /* 0 on a cluster that does not count memory */
    long minutes;
} slurm_limits;

/* Where one kind of job runs. */
typedef struct {
    matrix_slurm_request asked;
    slurm_limits most;   /* that its partition offers; 0: no limit is known */
    slurm_limits proven; /* with which a task got through after it had hit a lower one; or 0 */
} slurm_place;

/* What the file gives, else what the records suggest. Values are coarse, because the tasks of an
 * array must agree in them. */
slurm_limits slurm_limits_first(const slurm_place *place, const job_demand *needs);

/* Each raises a limit that was hit, and returns false when there is no more to be had. */
bool slurm_limits_more_memory(slurm_limits *limits, const slurm_place *place);
bool slurm_limits_more_time(slurm_limits *limits, const slurm_place *place, const job_demand *needs,
                            bool last_try);

/* Lets later tasks start with the limits that one turned out to need. */
void slurm_limits_learn(slurm_place *place, const slurm_limits *enough, const job_demand *needs);

#endif
