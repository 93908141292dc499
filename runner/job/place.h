/* Where in the project a failure is. */
#ifndef CUSWEEP_JOB_PLACE_H
#define CUSWEEP_JOB_PLACE_H

#include "proof/proof.h"

/* Sets `file` and `file_line` in a result that is `fail` or `unproven`, where its evidence or the
 * lines around it in the log name a file of the checkout. */
void place_failure(result *r, arena *a, const evidence *e);

#endif
