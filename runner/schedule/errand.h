/* Jobs that are no part of a plan, such as the checks on a GPU. */
#ifndef CUSWEEP_SCHEDULE_ERRAND_H
#define CUSWEEP_SCHEDULE_ERRAND_H

#include "schedule/sweep.h"

typedef struct {
    const char *name;    /* for messages */
    const char *command; /* of cusweep's, which calls worker_serve */
    json_t *description;
    const char *log;
    size_t gpu;     /* which of the executor's kinds, from 1; 0: it runs on this machine */
    long timeout_s; /* after which a cluster may end it, and start it again */

    const json_t *reply; /* afterwards: the job's own, or {"failure": RESULT} */
} errand;

/* Runs them all at once, to their end. Of `s` it uses the state, run and executor, and the tick of
 * the watcher. False when a signal stopped them. */
bool errands_run(errand *list, size_t count, arena *a, const sweep *s, error *err);

#endif
