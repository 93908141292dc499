/* A cluster's limits, and the command lines that speak to it. */
#ifndef CUSWEEP_EXECUTOR_SLURM_CLUSTER_H
#define CUSWEEP_EXECUTOR_SLURM_CLUSTER_H

#include "executor/slurm.h"
#include "executor/slurm_limits.h"

typedef struct {
    const char *job_name;
    const char *program; /* cusweep */
    long array_size;     /* the most tasks in one */
    slurm_place *places; /* one for each request of the settings */
} slurm_cluster;

/* It blocks. */
bool slurm_cluster_open(slurm_cluster *out, arena *a, const slurm_setup *setup, error *err);

/* The sbatch of `count` tasks whose orders are in `folder`. */
process_spec slurm_submit_command(arena *a, const slurm_cluster *c, const slurm_place *place,
                                  const slurm_limits *limits, const char *folder, size_t count);

/* The squeue of all tasks with our name, and of this user. */
process_spec slurm_queue_command(arena *a, const slurm_cluster *c);

/* The scancel of those among them with these ids or, with none, of them all. */
process_spec slurm_cancel_command(arena *a, const slurm_cluster *c, const text_list *ids);

#endif
