/* From a build log to its cause. One engine serves sweeps and `cusweep explain`. */
#ifndef CUSWEEP_DIAGNOSE_DIAGNOSE_H
#define CUSWEEP_DIAGNOSE_DIAGNOSE_H

#include "diagnose/rules.h"

/* What a sweep knows and a pasted log may not say. {0} knows nothing. */
typedef struct {
    bool failed;            /* the step is known to have failed, so the cause is never `none` */
    long first_line;        /* earlier lines belong to steps that succeeded: count and skip them */
    const char *gcc, *cuda; /* exact versions */
    const char *torch;
} diagnose_hints;

typedef struct {
    cause cause;
    long line;            /* counts from 1; 0 when there is none */
    const char *evidence; /* that line, cleaned and cut to a readable length; or NULL */
    const char *advice;   /* NULL only for `none` */
    const char *rule;     /* the name of the rule that matched, or NULL */
    const char *lacks;    /* what was not found, as its rule has it: "header mpi.h"; or NULL */
    text_list also;       /* the ids of later, independent faults */
    const char *no_log;   /* what the file is instead, such as "empty", with a remedy; or NULL */

    /* What the log reveals; NULL or empty where it does not. */
    const char *gcc, *cuda, *torch;
    text_list targets;
} diagnosis;

/* Reads the descriptor to its end, in bounded memory. It may be a pipe, and it is not closed. */
bool diagnose_stream(diagnosis *out, arena *a, int descriptor, const diagnose_hints *hints,
                     error *err);

bool diagnose_file(diagnosis *out, arena *a, const char *path, const diagnose_hints *hints,
                   error *err);

/* Reads the descriptor to its end. Returns why it could not, or NULL. */
const char *engine_run(diagnosis *out, arena *a, const rule_list *rules, int descriptor,
                       const diagnose_hints *hints);

#endif
