/* What a build depends on, beyond its toolchains and the matrix file. */
#ifndef CUSWEEP_JOB_INPUTS_H
#define CUSWEEP_JOB_INPUTS_H

#include "job/tracer.h"

/* What every build of a sweep depends on, beyond its toolchains and the matrix file. */

/* A digest of the source, the version of the proof, the search paths, the files that the recipe
 * names outside the source, and the variables that it is passed. outside_record has the rest. */
const char *inputs_common(arena *a, const source *pinned, const matrix_build *build,
                          bool sandboxed);

/* The folder of a sweep's compiler cache. A build can put anything there, so only builds of one
 * matrix and source share one. Pull requests have another, and refs that are not the file's own a
 * third. */
const char *inputs_cache_folder(arena *a, const char *state, const char *matrix_name,
                                const source *pinned, bool other_ref);

/* The part of the compiler cache's key that is the same for all of a build's compiles.  */
const char *inputs_cache_key(const workspace *w);

/* Sets `reading` and `asked_git`, once the last step has ended. `seen` is NULL for a build that was
 * not watched. */
void outside_record(outcome *o, const workspace *w, const accesses *seen);

#endif
