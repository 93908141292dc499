/* Keeps what a build made, for `check.gpu` to run later or elsewhere. */
#ifndef CUSWEEP_BUILD_KEEP_H
#define CUSWEEP_BUILD_KEEP_H

#include "build/proof.h"

/* The note of a pass that awaits its GPU check. */
#define KEEP_NOTE "built, not run"

/* Does nothing unless the order has a GPU check and a cell passes. It may add to the results, and
 * makes them `error` when nothing can be kept. */
void keep_for_gpu(outcome *o, const workspace *w, const evidence *seen);

#endif
