/* What a run's record says of the artifacts that hold the proven code. */
#ifndef CUSWEEP_BUILD_RECORD_H
#define CUSWEEP_BUILD_RECORD_H

#include "build/artifacts.h"

/* Sets `files` in a result that passes: each artifact's path, size, SHA-256, and the newest
 * GLIBC, GLIBCXX and CXXABI versions that it needs. */
void record_files(result *r, const workspace *w, const artifact_list *found);

#endif
