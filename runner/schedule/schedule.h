/* The event loop: keeps the slots full with the plan's tasks until none is left. */
#ifndef CUSWEEP_SCHEDULE_SCHEDULE_H
#define CUSWEEP_SCHEDULE_SCHEDULE_H

#include <uv.h>

#include "executor/executor.h"

typedef struct {
    plan *plan;
    task *tasks; /* without a plan: all that there is to do */
    size_t task_count;
    executor executor;
    size_t slots; /* for probes and builds; finding toolchains mostly waits, and takes none */

    /* Gives the job its description, folder and log. `sharing` builds will share the machine. */
    void (*describe)(void *context, task *work, job *out, size_t sharing);

    /* Passes the answer on to the plan. False stops the loop. */
    bool (*finish)(void *context, task *work, const json_t *reply);

    void (*tick)(void *context); /* a few times a second */

    /* Whether compile slots lie idle, so that a build which compiles one file at a time is to get a
     * job that runs ahead of it. NULL: none does. */
    bool (*has_idle_slots)(void *context);

    const double *deadline; /* by process_clock, at which it stops as for a failure; or NULL */
    void *context;
} schedule;

/* Sets `*signal` to the one that stopped it, or 0. No job is running afterwards, and the answers of
 * those that were stopped are dropped. False when the loop could not be made. */
bool schedule_run(int *signal, const schedule *s, error *err);

typedef struct guard guard;

/* From now on, GUARD_LIMIT_MS after such a signal, the process says `farewell` and exits with that
 * signal's code. A sweep can be resumed from any moment, so nothing is lost. NULL when the machine
 * has no thread to spare. */
guard *guard_begin(arena *a, const char *farewell);

/* Returns the signal that came in between, or 0. Accepts NULL. */
int guard_end(guard *g);

#endif
