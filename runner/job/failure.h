/* The result of a step that did not exit with 0. */
#ifndef CUSWEEP_JOB_FAILURE_H
#define CUSWEEP_JOB_FAILURE_H

#include "proof/proof.h"

#define STEP_LOAD "load"

typedef struct {
    const char *step;
    int code;        /* from supervise_run */
    long first_line; /* of the step, in the log */
    const char *log;
    const char *lacks; /* failure_judge sets it, as in a diagnosis */
} failed_step;

result failure_judge(arena *a, const evidence *e, failed_step *failed);

/* The first source of the project's that a compiler failed at; or NULL. */
const char *failure_rejected_source(const evidence *e);

#endif
