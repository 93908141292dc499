/* The result of a step that did not exit with 0. */
#ifndef CUSWEEP_BUILD_FAILURE_H
#define CUSWEEP_BUILD_FAILURE_H

#include "build/proof.h"

#define STEP_LOAD "load"

typedef struct {
    const char *step;
    int code;        /* from supervise_run */
    long first_line; /* of the step, in the log */
    const char *log;
} failed_step;

result failure_judge(arena *a, const evidence *e, const failed_step *failed);

#endif
