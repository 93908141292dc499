/* What git can tell a build about its checkout, beyond the files. */
#ifndef CUSWEEP_SOURCE_IDENTITY_H
#define CUSWEEP_SOURCE_IDENTITY_H

#include "model/run.h"

/* A digest of the commit, the tags and the depth of the history, submodules included. It is the
 * same on every machine. */
const char *source_identity(arena *a, const source *pinned);

#endif
