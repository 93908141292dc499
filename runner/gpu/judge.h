/* The result of a check that has run. */
#ifndef CUSWEEP_GPU_JUDGE_H
#define CUSWEEP_GPU_JUDGE_H

#include "gpu/stage.h"

typedef struct {
    const staging *staging;
    int code; /* from supervise_run */
    const char *log;
    long first_line;        /* of the command's output */
    const char *old_driver; /* from vouch_old_driver */
} ended_check;

result judge_check(arena *a, const ended_check *ended);

#endif
