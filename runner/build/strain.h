/* Signs that the machine was short of disk, memory or processes during a build. A program that
 * meets that may say anything or nothing, so a build that did not pass is then no evidence. */
#ifndef CUSWEEP_BUILD_STRAIN_H
#define CUSWEEP_BUILD_STRAIN_H

#include "build/calls.h"
#include "build/task_limit.h"
#include "model/result.h"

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
} strain;

void strain_sample(strain *s, const char *workspace);

/* How soon the next sample is due, at most `usual_ms`. The nearer a limit is, the closer they must
 * lie, or an ordinary build would seem to have reached it. */
int strain_pause_ms(const strain *s, int usual_ms);

/* Turns `fail` and `unproven` into `error` where the machine may be to blame. */
void strain_excuse(result *r, arena *a, const strain *s, const call_list *calls);

#endif
