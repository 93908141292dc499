/* Keeps what a build made, for `check.gpu` to run later or elsewhere. */
#ifndef CUSWEEP_BUILD_KEEP_H
#define CUSWEEP_BUILD_KEEP_H

#include "build/proof.h"

/* Does nothing unless the order has a GPU check and the cell passes. It may add notes, and makes
 * the result `error` when nothing can be kept. */
void keep_for_gpu(result *r, const workspace *w, const evidence *seen);

#endif
