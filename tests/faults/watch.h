/* Holds a process tree at each system call that changes something, until it is given an answer.
 * A seccomp filter does it, so it reaches into libraries, sandboxes and cleared environments. */
#ifndef CUSWEEP_TESTS_WATCH_H
#define CUSWEEP_TESTS_WATCH_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/types.h>

/* Linux no longer has this call, so statements.c can make it to announce an SQL statement. */
#define WATCH_STATEMENT SYS_nfsservctl

typedef struct {
    pid_t command;
    int listener;
    struct stat program; /* processes that run another one are tools */
} watch;

typedef struct {
    uint64_t id;
    pid_t caller;
    bool by_tool;

    /* WHO KIND NAME SUBJECT, such as "job write rename /state/work/7-1/answer.json". WHO is
     * command, job, shim or tool; KIND is write, remove, read, spawn, database or exit. Empty for a
     * call that is of no interest, such as a write to a pipe. */
    char line[2 * PATH_MAX];
} held_call;

/* False, with errno set, where the kernel does not allow it. */
bool watch_start(watch *out, char **argv);

/* For when the listener is readable. False when the caller has gone since. */
bool watch_next(held_call *out, const watch *w);

/* Lets the call go ahead or, with an errno as `failure`, fails it. */
void watch_answer(const watch *w, const held_call *call, int failure);

#endif
