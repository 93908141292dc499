/* From what a build was seen to use, the reading on which its verdict depends. */
#ifndef CUSWEEP_BUILD_OUTSIDE_H
#define CUSWEEP_BUILD_OUTSIDE_H

#include "build/accesses.h"

/* Sets `reading` and `asked_git`, once the last step has ended. `seen` is NULL for a build that was
 * not watched. */
void outside_record(outcome *o, const workspace *w, const accesses *seen);

#endif
