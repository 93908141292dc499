/* cicc's front end hands on the file, line and column of all code. These differ with gcc's headers
 * and after any edit above, though the PTX does not. */
#ifndef CUSWEEP_SHIM_PLACES_H
#define CUSWEEP_SHIM_PLACES_H

#include "base/text.h"

#define NOWHERE "cusweep_nowhere"

/* A preprocessed text with the same tokens, in which the files below `own` and those few of gcc's
 * that device code calls are numbered afresh, in the file NOWHERE, with blank lines between
 * files. It is empty where the code can
 * ask for its place, and where cicc would take too long over it. */
buffer places_remove(arena *a, const char *text, const char *own);

#endif
