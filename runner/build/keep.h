/* Keeps what a build made, for `check.gpu` to run later or elsewhere. */
#ifndef CUSWEEP_BUILD_KEEP_H
#define CUSWEEP_BUILD_KEEP_H

#include "build/proof.h"

/* Does nothing unless the order has a GPU check and a cell passes. It may add to the results. */
void keep_for_gpu(outcome *o, const workspace *w, const evidence *seen);

#endif
