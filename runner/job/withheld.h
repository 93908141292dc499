/* Failures that follow from what no build is given: the network, and a GPU. */
#ifndef CUSWEEP_JOB_WITHHELD_H
#define CUSWEEP_JOB_WITHHELD_H

#include "job/tracer.h"
#include "proof/proof.h"

/* Each makes a vague failure `error` where the build had sought that. `used` may be NULL. */
void withheld_excuse_network(result *r, const evidence *seen, const accesses *used);
void withheld_excuse_gpu(result *r, const evidence *seen, const char *step);

#endif
