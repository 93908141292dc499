/* Runs a build's commands: copies their output to the log, lends them compile slots, measures them,
 * and ends every process that they started. */
#ifndef CUSWEEP_JOB_SUPERVISE_H
#define CUSWEEP_JOB_SUPERVISE_H

#include "base/process.h"
#include "job/shortage.h"
#include "job/tracer.h"

typedef struct {
    int log;           /* a descriptor */
    text_list secrets; /* to mask in the log, from secrets_values */
    double deadline;   /* by process_clock */
    const char *workspace;
    accesses *accesses;  /* gets the paths that its commands use; or NULL */
    slots slots;         /* while the build is starved of them, the deadline moves on; {0}: none */
    const char *awaited; /* a file; it becomes NULL once a process is seen to have that open */

    bool (*has_had_enough)(void *context); /* asked now and then; or NULL */
    void *context;

    double
        unreaped_cpu_s; /* of the processes that it cut short, which the kernel does not pass on */
    long lines;         /* written to the log so far */
    bool line_open;     /* the last line has no newline yet */
    int log_failure;    /* errno of the first write that failed, or 0 */
    long peak_kb;
    double starved_s;
    shortage shortage;
} supervisor;

enum {
    SUPERVISE_NOT_STARTED = -1, /* errno says why */
    SUPERVISE_TIMED_OUT = -2,
    SUPERVISE_CUT_SHORT = -4, /* by `has_had_enough` */
    SUPERVISE_STOPPED = -3    /* by SIGTERM, SIGINT or SIGHUP */
};

/* Returns the command's exit code, or one of the above. No descendant is left afterwards, nor when
 * this process is killed meanwhile. Long output is abridged. */
int supervise_run(supervisor *s, const process_spec *command);

/* Adds a line of cusweep's own to the log. */
void supervise_say(supervisor *s, const char *text);

/* The sum of their resident memory. */
long descendants_memory_kb(void);

/* No less than what they, those that have ended, and this process have written, in blocks of this
 * size. Pipes count too. */
long descendants_written_kb(long block_kb);

/* Kills and reaps them until none is left. This process must be a subreaper. */
void descendants_end(void);

/* As process_start, but the id is the reaper's. It exits with the command's code, as process_code
 * has it, once no descendant is left. The command inherits no other descriptor than `output`. */
pid_t reaper_start(const process_spec *command, int output);

#endif
