/* Stops a step at every path that it hands to the kernel, whatever its programs are and do to their
 * variables.
 *
 * A stop of ptrace's wakes another core twice, which in a virtual machine with idle cores takes
 * over ten times as long as a notice of seccomp's, answered on the caller's core. So paths come
 * through a `listener` where the kernel gives one, and ptrace sees to the rest. */
#ifndef CUSWEEP_JOB_STOPS_H
#define CUSWEEP_JOB_STOPS_H

#include "job/tracer.h"

/* For the reaper: traces a child and all that it will start. False where that is forbidden. */
bool stops_attach(pid_t child);

/* For that child, once it is traced. It hands the listener on through a socket to the reaper. */
bool stops_begin(int socket);

/* For the reaper: the listener, which is -1 where the child has closed its socket without one.
 * False, with errno set, where it was lost. */
bool stops_take_listener(int *listener, int socket);

/* These note why a process has stopped, and let it go on. False when the step would not run as it
 * does unwatched, because it watches a process itself or gains privileges; it is then to be ended.
 */
bool stops_resume(accesses *seen, pid_t process, int wait_status);
bool stops_answer(accesses *seen, int listener);

#endif
