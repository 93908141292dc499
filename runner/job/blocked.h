/* Failures that come from where a build ran, and not from the project: it needed a path that the
 * sandbox hides, or wanted to write outside its own folder. */
#ifndef CUSWEEP_JOB_BLOCKED_H
#define CUSWEEP_JOB_BLOCKED_H

#include "sandbox/workspace.h"

/* Makes the result of a failed step `error` where such a path stopped it, and gives it a note where
 * one may have. The step's output starts at `first_line` of the log. */
void blocked_excuse(result *r, const workspace *w, long first_line);

#endif
