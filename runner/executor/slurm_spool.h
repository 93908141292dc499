/* The files through which the scheduler and its tasks speak, below STATE/slurm:
 *
 *   ARRAY/INDEX.json      a task's order; without it, a task that starts does nothing
 *   ARRAY/INDEX.out       what Slurm itself has to say
 *   outcomes/ARRAY.INDEX  its outcome; in one folder, so that one listing shows all that are new
 *
 * An array's name is random and each attempt is a new task, so no two attempts share a file. */
#ifndef CUSWEEP_EXECUTOR_SLURM_SPOOL_H
#define CUSWEEP_EXECUTOR_SLURM_SPOOL_H

#include "executor/slurm_cluster.h"

#define SPOOL_FOLDER "slurm"
#define SPOOL_OUTCOMES "outcomes"

/* An order, without the description of its job. */
typedef struct {
    const char *array;
    long index;
    long run;
    const char *key, *command, *log; /* as in `job` */
    long attempt;                    /* from 1 */
    long attempts;                   /* the most, restarts by Slurm included */
    slurm_limits limits;
    bool alone;
    long largest_kb;
    const char *scratch;
} slurm_order;

const char *spool_task_name(arena *a, const slurm_order *order); /* ARRAY.INDEX */
const char *spool_outcome_path(arena *a, const char *spool, const slurm_order *order);

/* Each restart of a task has a log of its own, beside the one that the job is to have. */
const char *spool_log_path(arena *a, const slurm_order *order, long restart);

/* Makes the folder of a new array, and returns its name; NULL on failure. */
const char *spool_new_array(arena *a, const char *spool, error *err);

bool spool_write_order(const char *spool, const slurm_order *order, const job *work, error *err);

/* Takes the array and index from `order`, and fills in the rest. Returns the whole document, which
 * also has `description`. */
const json_t *spool_read_order(slurm_order *order, arena *a, const char *spool, error *err);

/* What Slurm wrote; "" when there is nothing. */
const char *spool_read_output(arena *a, const char *spool, const slurm_order *order);

/* Removes all files of a task. */
void spool_remove(const char *spool, const slurm_order *order);

#endif
