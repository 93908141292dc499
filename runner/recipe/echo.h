/* CMake's Makefiles start CMake for each line of progress, which takes longer than a compile that
 * comes from the cache. */
#ifndef CUSWEEP_RECIPE_ECHO_H
#define CUSWEEP_RECIPE_ECHO_H

#include "sandbox/workspace.h"

/* Has those of a configured `tree`, in the project's folder, echo their lines. A file that cannot
 * be changed works as it is. */
void echo_progress(const workspace *w, const char *tree);

#endif
