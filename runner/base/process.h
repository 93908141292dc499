/* Starts programs and waits for them. The scheduler's loop must not call these: they block. */
#ifndef CUSWEEP_BASE_PROCESS_H
#define CUSWEEP_BASE_PROCESS_H

#include <sys/types.h>

#include "base/text.h"

typedef struct process_spec {
    text_list argv;     /* the program is looked up in this process's PATH */
    const char *folder; /* NULL: the current one */
    text_list env;      /* NAME=VALUE, on top of the inherited variables */
    bool clear_env;     /* inherit none */
    bool quiet_errors;  /* discard standard error instead of joining it to the output */
    long timeout_s;     /* for process_capture; 0: none */
    size_t *captured;   /* gets the size of its output, where that may hold a NUL; or NULL */

    /* Until this arena is freed, the program's whole process group is killed if this process dies.
     * process_capture has its own. */
    arena *tied_to;

    /* What process_capture starts it with; NULL: process_start. */
    pid_t (*start)(const struct process_spec *spec, int output);
} process_spec;

/* Starts it in a session of its own, reading nothing and writing to `output`. It is killed if this
 * process dies. A program that is missing or unfit to run says so there, and exits with 127.
 * Returns its id, or -1 with errno set when the machine could not start it. */
pid_t process_start(const process_spec *spec, int output);

/* Runs it to its end and returns its code as process_code does; -1 when it could not be run or
 * timed out, with errno set. `*output` is always set. */
int process_capture(const char **output, arena *a, const process_spec *spec);

/* As fork, but the child gets `signal` when this process dies; 0 for none. */
pid_t process_fork(int signal);

/* Turns this process into the program, with these as its input, output and errors; -1 leaves one as
 * it is. Where that fails it says so, and exits with 127. */
_Noreturn void process_become(const process_spec *spec, const int streams[3]);

/* Starts a program with this process's variables, signals and input. -1 leaves it the output or the
 * errors too. Returns its id, or -1 with errno set. */
pid_t process_start_attached(const text_list *argv, int output, int errors);

/* Whether a child has ended. It is not reaped, so that its id stays its own. */
bool process_has_ended(pid_t child);

/* Waits for a child, and returns its code as process_code does; or -1. */
int process_wait(pid_t child);

/* A wait status as a shell shows it: the exit code, or 128 plus the signal. */
int process_code(int wait_status);

const char *process_own_path(arena *a);

/* The folder in which the relocatable archive has its libraries. */
const char *process_own_libraries(arena *a);
double process_clock(void); /* monotonic seconds */

double process_children_cpu_s(void); /* of those that were waited for */

#endif
