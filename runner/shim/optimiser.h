/* cicc's front end reads each gcc's headers, and all the host code. What it hands to the optimiser
 * has neither, and with -lto it stops there. That is the key for the PTX. */
#ifndef CUSWEEP_SHIM_OPTIMISER_H
#define CUSWEEP_SHIM_OPTIMISER_H

#include "shim/piece.h"

/* For the shim as cudafe++, whose time is about that of cicc's front end in the same call. */
void optimiser_note_front_end(const shim *s, double seconds);

/* As `run` of cicc's piece. It shares the optimiser where that pays. */
int optimiser_run(shim *s, piece *work);

#endif
