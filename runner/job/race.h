/* Tells when a parallel build may only have come to a file before it was made. */
#ifndef CUSWEEP_JOB_RACE_H
#define CUSWEEP_JOB_RACE_H

#include "sandbox/workspace.h"

/* The name of the file that a failed build of CMake's missed, if its own rules name it; or NULL.
 * `missed` is the `lacks` of its diagnosis, or NULL. */
const char *race_suspect(const workspace *w, const result *failure, const char *missed);

#endif
