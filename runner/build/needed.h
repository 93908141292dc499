/* The shared libraries of the toolchain that a build's products need in order to run. */
#ifndef CUSWEEP_BUILD_NEEDED_H
#define CUSWEEP_BUILD_NEEDED_H

#include "build/artifacts.h"

/* Their paths, with those that they need in turn. What a user's machine or torch is expected to
 * bring is left out, as it is for the load check. */
text_list needed_libraries(const workspace *w, const artifact_list *products);

#endif
