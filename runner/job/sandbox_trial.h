/* Whether bubblewrap can run here. */
#ifndef CUSWEEP_JOB_SANDBOX_TRIAL_H
#define CUSWEEP_JOB_SANDBOX_TRIAL_H

#include "base/arena.h"
#include "base/error.h"

/* The path of a bubblewrap that works here, after trying it. Else NULL, and `err` says why; it
 * has a system code when the trial itself could not be run, so that nothing is known. */
const char *sandbox_find(arena *a, error *err);

/* As sandbox_find, for a command that stops without one: `err` also says what to do. */
const char *sandbox_require(arena *a, error *err);

/* How to get one. Each line starts with a line break and an indent. */
extern const char sandbox_remedies[];

#endif
