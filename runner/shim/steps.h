/* nvcc runs its own steps, in its own order; but cudafe++, cicc and ptxas are the shim, as its host
 * compiler is. A step whose words are not understood runs as it is. */
#ifndef CUSWEEP_SHIM_STEPS_H
#define CUSWEEP_SHIM_STEPS_H

#include "shim/shim.h"

/* Set for a call of nvcc whose steps are shared. They take their own compile slots. */
#define STEPS_VARIABLE "CUSWEEP_STEPS"

int shim_cudafe(shim *s);
int shim_cicc(shim *s);
int shim_ptxas(shim *s);

#endif
