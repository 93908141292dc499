/* A cluster's limits, the command lines that speak to it, and what its programs print. */
#ifndef CUSWEEP_EXECUTOR_SLURM_CLUSTER_H
#define CUSWEEP_EXECUTOR_SLURM_CLUSTER_H

#include "executor/slurm.h"

/* A cluster's limits, and the command lines that speak to it. */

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

/* What the file gives, else what the records suggest. Values are coarse, because the tasks of an
 * array must agree in them. */
slurm_limits slurm_limits_first(const slurm_place *place, const job_demand *needs);

/* Each raises a limit that was hit, and returns false when there is no more to be had. */
bool slurm_limits_more_memory(slurm_limits *limits, const slurm_place *place);
bool slurm_limits_more_time(slurm_limits *limits, const slurm_place *place, const job_demand *needs,
                            bool last_try);

/* Lets later tasks start with the limits that one turned out to need. */
void slurm_limits_learn(slurm_place *place, const slurm_limits *enough, const job_demand *needs);

/* The mark tells a row from a warning. A task is known by its array's folder and its index, since
 * the scheduler may die before sbatch has told it the id. */
#define SLURM_QUEUE_FORMAT "task|%F|%K|%T|%r|%Z"
#define SLURM_PARTITION_FORMAT "partition|%P|%l|%m|%c"

typedef enum {
    SLURM_ALIVE,
    SLURM_STUCK,     /* it waits for what will never come */
    SLURM_COMPLETED, /* or Slurm has forgotten it */
    SLURM_LOST,
    SLURM_OUT_OF_TIME,
    SLURM_OUT_OF_MEMORY
} slurm_fate;

typedef struct {
    const char *name; /* ARRAY.INDEX */
    const char *id;   /* Slurm's, such as 812_3 */
    const char *state, *reason;
    bool waiting; /* in the queue, for that reason */
    slurm_fate fate;
} slurm_row;

typedef struct {
    slurm_row *items;
    size_t count;
} slurm_rows;

slurm_rows slurm_read_queue(arena *a, const char *output);

/* Whether it is over, or will never start. Slurm gives one reason only, so where a task was sent to
 * several partitions, the refusal of one is not the end. */
bool slurm_has_ended(const slurm_row *row, const char *partitions);

/* The fate of a task that has ended, in the light of what Slurm wrote into its output. */
slurm_fate slurm_read_ending(slurm_fate shown, const char *output);

/* How many tasks an array may have, by `scontrol show config`. It is 0 where arrays are off. */
long slurm_read_array_size(arena *a, const char *output);

/* What all of these partitions offer or, for NULL, the default one. */
slurm_limits slurm_read_partitions(arena *a, const char *output, const char *names);

/* Whether a refusal of sbatch is one that waiting can end. */
bool slurm_may_relent(const char *output);

/* The output on one line, for a message. */
const char *slurm_quote(arena *a, const char *output);

#endif
