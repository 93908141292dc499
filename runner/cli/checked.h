/* How a sweep and `check` tell of GPU checks. */
#ifndef CUSWEEP_CLI_CHECKED_H
#define CUSWEEP_CLI_CHECKED_H

#include "base/document.h"

/* A line for each of these records that was run, and one for all that were not. */
void checked_say(const json_t *rows);

#endif
