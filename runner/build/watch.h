/* Sees every path that a step hands to the kernel, whatever its programs are and do to their
 * variables. A seccomp filter stops those calls alone, and the keeper traces them. A seccomp
 * listener would not do: a signal interrupts the wait for it, and shells take EINTR for an absent
 * file. */
#ifndef CUSWEEP_BUILD_WATCH_H
#define CUSWEEP_BUILD_WATCH_H

#include "build/accesses.h"

/* For the keeper: traces a child and all that it will start. False where that is forbidden. */
bool watch_attach(pid_t child);

/* For that child, once it is traced. */
bool watch_begin(void);

/* Notes why a traced process has stopped, and lets it go on. False when the step would not run as
 * it does unwatched, because it traces a process itself or gains privileges; it is then to be
 * ended. */
bool watch_resume(accesses *seen, pid_t process, int wait_status);

#endif
