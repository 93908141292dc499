/* Ends a build before its time: when it cannot pass any more or, in a trial of `init`'s, when it
 * has shown enough. */
#ifndef CUSWEEP_JOB_EARLY_H
#define CUSWEEP_JOB_EARLY_H

#include "job/tracer.h"
#include "proof/proof.h"

/* Starts with its first four members. */
typedef struct {
    const workspace *w;
    const evidence *seen;
    const accesses *used; /* or NULL */
    double began;
    bool may_skip; /* its host code, by a shortcut */
    bool skips;    /* the build is to end for that */
    bool may_skim; /* its host code, where there is no shortcut */
    bool skims;    /* from now on, so the build's objects may be empty */
    result result; /* once the build is to end */
    trial_notes notes;

    call_list calls;
    size_t bytes_read, calls_judged;
    text_list mentioned; /* the numbers of the cell's target that the project was seen to name */
    double sought_host;  /* when the configure step was first seen to look for one; or 0 */
    double first_source; /* when nvcc was first seen at one of the project's own; or 0 */
    double glance_end;   /* by process_clock; or 0 before the glance */
} early_end;

/* Reads the calls that were recorded since it was last asked. Whether the build is to end now. */
bool early_end_due(void *watch);

/* The same after the configure step, from what that has left. */
bool early_end_configured(early_end *watch);

/* From now on no source is compiled, and the trial has its time for a glance. False where that
 * cannot be. */
bool early_end_begin_glance(early_end *watch);

#endif
