/* One build: one execution of the recipe, in a process of its own. */
#ifndef CUSWEEP_JOB_BUILD_H
#define CUSWEEP_JOB_BUILD_H

#include "sandbox/workspace.h"

/* Builds below `folder`, which it empties again, and writes the log to standard error. Whatever
 * goes wrong is in the outcome. SIGTERM ends the process, after all that it started. */
outcome build_run(arena *a, const build_order *order, const char *folder);

#endif
