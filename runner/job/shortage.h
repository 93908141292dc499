/* Signs that the machine was short of disk, memory or processes during a build. A program that
 * meets that may say anything or nothing, so a build that did not pass is then no evidence. */
#ifndef CUSWEEP_JOB_SHORTAGE_H
#define CUSWEEP_JOB_SHORTAGE_H

#include "shim/calls.h"

typedef struct {
    long limit;   /* 0: none applies */
    long counted; /* the user's tasks */
    long started; /* by the machine, when those were counted */
    bool reached; /* for all that can be known */
} task_limit;

/* Starts as {0}. */
typedef struct {
    bool sampled;
    /* The least that may have been free. It must be watched, because programs that meet a full disk
     * remove what they wrote. */
    long free_kb, free_files;
    long last_kb, last_files, written_kb; /* at the last sample */
    task_limit tasks;
    long kills_before, kills; /* the kernel's count of processes killed for memory */
    long long refused_before; /* machine_refused_processes at the start */
    const char *workspace;
} shortage;

void shortage_sample(shortage *s, const char *folder);

/* How soon the next sample is due, at most `usual_ms`. The nearer a limit is, the closer they must
 * lie, or an ordinary build would seem to have reached it. */
int shortage_pause_ms(const shortage *s, int usual_ms);

/* Turns `fail` and `unproven` into `error` where the machine may be to blame. */
void shortage_excuse(result *r, arena *a, const shortage *s, const call_list *calls);

#endif
