/* `run --against`: a pull request's sweep, and what it takes to tell its failures from its base's.
 */
#ifndef CUSWEEP_DRIVER_AGAINST_H
#define CUSWEEP_DRIVER_AGAINST_H

#include "driver/launch.h"

/* Before the sweep, so that a wrong ref costs no build: pins the base, and has the sweep leave it
 * a part of the budget. */
bool against_prepare(source *base, sweep *s, const run_options *asked, error *err);

/* After it: decides at the base the cells that do not pass, and makes that the run's baseline. */
bool against_decide(const source *base, const sweep *s, const run_options *asked, error *err);

#endif
