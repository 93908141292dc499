/* Where a build without the sandbox runs. */
#ifndef CUSWEEP_BUILD_PLACE_H
#define CUSWEEP_BUILD_PLACE_H

#include "build/build.h"

/* `folder`, unless the build would see it by a path that make, nvcc or a script takes apart, such
 * as one with a space. It then gets a temporary one, which goes with the arena. A link would not
 * do: builds ask for their real folder. NULL on failure. */
const char *place_for_build(arena *a, const build_order *order, const char *folder, error *err);

#endif
