/* Keeps the promise that a signal stops a sweep within two seconds, whatever its loop is waiting
 * for: a locked database, a folder of a million files, a terminal that takes no output. */
#ifndef CUSWEEP_SCHEDULE_GUARD_H
#define CUSWEEP_SCHEDULE_GUARD_H

#include <uv.h>

#include "base/arena.h"

enum {
    GUARD_SIGNALS = 3,
    GUARD_GRACE_MS = 1500, /* for a job to end its processes before it is killed */
    GUARD_LIMIT_MS = 1800
};

typedef struct guard guard;

/* Has a loop listen for the signals that stop a sweep, with GUARD_SIGNALS handles. */
void guard_listen(uv_signal_t *handles, uv_loop_t *loop, uv_signal_cb heard);

/* From now on, GUARD_LIMIT_MS after such a signal, the process says `farewell` and exits with that
 * signal's code. A sweep can be resumed from any moment, so nothing is lost. NULL when the machine
 * has no thread to spare. */
guard *guard_begin(arena *a, const char *farewell);

/* Returns the signal that came in between, or 0. Accepts NULL. */
int guard_end(guard *g);

#endif
