/* The paths that a build has used, as job/stops.h sees them. */
#ifndef CUSWEEP_JOB_TRACER_H
#define CUSWEEP_JOB_TRACER_H

#include <sys/types.h>

#include "sandbox/workspace.h"

typedef struct accesses accesses;

typedef enum {
    USE_LOOK = 'l',
    USE_READ = 'r',
    USE_RUN = 'x',
    USE_WRITE = 'w',
    USE_MAKE = 'm' /* written where it is absent, else read */
} access_use;

/* NULL when there is no memory for it. */
accesses *accesses_new(const workspace *w);

/* For the reaper, while `process` waits in a call. `folder` is its descriptor, or AT_FDCWD. False
 * when it is about to run a program that would gain privileges. */
bool accesses_note(accesses *seen, pid_t process, access_use use, int folder, const char *path);

/* For the reaper: a process of the build is about to get a signal. */
void accesses_note_signal(const accesses *seen, int number);

/* For the build's process, of a path that it has used in a step's stead. */
void accesses_add(accesses *seen, access_use use, const char *path);

typedef enum {
    WATCH_WHOLE,
    WATCH_PARTIAL, /* the steps ran, and some of their accesses are not known */
    WATCH_ABORTED  /* a step was ended, because it cannot run while it is watched */
} watch_state;

void accesses_set_state(accesses *seen, watch_state state);
watch_state accesses_state(const accesses *seen);

/* Whether a file of the checkout's repository was read. */
bool accesses_asked_git(const accesses *seen);

/* Whether a host's name was looked up. */
bool accesses_sought_host(const accesses *seen);

/* In their order, as USE_LOOK, USE_READ or USE_WRITE. A path may come several times. `stamp` is
 * that of toolchain/reading.h, from before the call. */
typedef void access_visitor(void *context, access_use use, const char *path, const char *stamp);
void accesses_visit(const accesses *seen, access_visitor *visit, void *context);

#endif
