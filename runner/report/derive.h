/* The parts of report_derive, in the order in which they run. */
#ifndef CUSWEEP_REPORT_DERIVE_H
#define CUSWEEP_REPORT_DERIVE_H

#include "report/table.h"

/* Sets `effort`: where the time went, and what was saved. */
void derive_effort(json_t *run);

/* Sets each failure's `nearest_pass` and `varies_with`, and corrects a cause that they refute. */
void derive_neighbours(const table *t);

/* Sets `findings`, and each cell's `finding`. */
void derive_findings(json_t *run, const table *t);

/* Sets `support`: the passing cells in a few true sentences. */
void derive_support(json_t *run, const table *t);

#endif
