/* Failures under a matrix file that no build has borne out yet. */
#ifndef CUSWEEP_JOB_UNFINISHED_H
#define CUSWEEP_JOB_UNFINISHED_H

#include "proof/proof.h"

/* Under `build.draft`, makes a failed step `error` unless the toolchain has rejected the project's
 * code. `missed` is the `lacks` of its diagnosis, or NULL. */
void unfinished_excuse(result *r, const workspace *w, const evidence *seen, const char *missed);

#endif
