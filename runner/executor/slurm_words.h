/* Reads what Slurm's programs print. Nothing here touches the machine. */
#ifndef CUSWEEP_EXECUTOR_SLURM_WORDS_H
#define CUSWEEP_EXECUTOR_SLURM_WORDS_H

#include "executor/slurm_limits.h"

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
