/* The kernels of a build that passed. */
#ifndef CUSWEEP_JOB_KERNELS_H
#define CUSWEEP_JOB_KERNELS_H

#include "proof/proof.h"

/* The table of the project's own cubins for the cell's target, in the artifacts that prove it. */
const char *kernels_record(const workspace *w, const evidence *seen, const result *r);

#endif
