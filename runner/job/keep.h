/* `build.keep`: the files of a build that passed, stored by their digests. */
#ifndef CUSWEEP_JOB_KEEP_H
#define CUSWEEP_JOB_KEEP_H

#include "sandbox/workspace.h"

/* Sets `r->kept`, with a note for what it does not get. The result is `error` where the state
 * folder cannot take them. */
void keep_files(result *r, const workspace *w);

#endif
