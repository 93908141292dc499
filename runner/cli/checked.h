/* How a sweep and `check` tell of GPU checks. */
#ifndef CUSWEEP_CLI_CHECKED_H
#define CUSWEEP_CLI_CHECKED_H

#include "model/run.h"

/* A line for each of these cells that was run, and one for all that were not. */
void checked_say(const cell_refs *cells);

#endif
