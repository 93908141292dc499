/* Sends portable jobs to a Slurm cluster that shares the state folder, and runs the rest here. */
#ifndef CUSWEEP_EXECUTOR_SLURM_H
#define CUSWEEP_EXECUTOR_SLURM_H

#include "executor/executor.h"

typedef struct {
    const matrix_slurm *settings;
    const char *state;
    size_t jobs; /* in the queue at once */
    size_t local_slots;
    long lag_s; /* how long a file that a node wrote can stay unseen here */
    void (*say)(const char *line);
} slurm_setup;

/* Asks the cluster for its limits, and whether it takes such jobs. That blocks. */
bool executor_slurm(executor *out, arena *a, const slurm_setup *setup, error *err);

/* The name of all jobs of a state folder, and of no others. */
const char *slurm_job_name(arena *a, const char *state);

/* Whether a killed sweep has left tasks that may still be running. */
bool slurm_left_behind(const char *state);

/* Follows WORKER_COMMAND in a task's command line, and is followed by its array's folder. */
#define SLURM_TASK_OPTION "--slurm"

/* The process that Slurm starts on a node. */
int slurm_task_main(const char *array_folder);

#endif
