/* Finds damage in a mirror beyond the tree that is built. Each is true when there is none. */
#ifndef CUSWEEP_SOURCE_HEALTH_H
#define CUSWEEP_SOURCE_HEALTH_H

#include "source/mirror.h"

/* Each reference can be read, and so can what it names. */
bool health_of_refs(const mirror *m);

/* The commits before this one can be read, as `git describe` in a build needs. */
bool health_of_history(const mirror *m, const git_oid *commit, error *err);

/* Reads every object, which takes about as long as the first fetch did. */
bool health_of_objects(const mirror *m);

#endif
