/* Signs that the machine was short of disk, memory or processes during a build. A program that
 * meets that may say anything or nothing, so a build that did not pass is then no evidence. */
#ifndef CUSWEEP_BUILD_STRAIN_H
#define CUSWEEP_BUILD_STRAIN_H

#include "build/calls.h"
#include "plan/result.h"

/* Starts as {0}. */
typedef struct {
    bool sampled;
    /* The least that was free, which must be watched: compilers remove their temporary files. */
    long free_kb, free_files;
    long kills_before, kills; /* the kernel's count of processes killed for memory */
    long long refused_before; /* machine_refused_processes at the start */
    const char *workspace;
} strain;

void strain_sample(strain *s, const char *workspace);

/* Turns `fail` and `unproven` into `error` where the machine may be to blame. */
void strain_excuse(result *r, arena *a, const strain *s, const call_list *calls);

#endif
