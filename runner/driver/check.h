/* The GPU checks of a sweep and of `check`. */
#ifndef CUSWEEP_DRIVER_CHECK_H
#define CUSWEEP_DRIVER_CHECK_H

#include "bundle/bundle.h"
#include "driver/options.h"

/* Runs the checks of an unpacked bundle from `path`. False when none could begin; `*whole` is false
 * when they were stopped. */
bool check_bundle_cells(cell_refs *awaiting, bool *whole, const run_options *asked,
                        const bundle_content *content, const char *path, error *err);

#endif
