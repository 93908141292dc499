/* How a sweep and `check` tell of GPU checks. */
#ifndef CUSWEEP_CLI_CHECKED_H
#define CUSWEEP_CLI_CHECKED_H

#include "bundle/bundle.h"
#include "cli/request.h"

/* A line for each of these cells that was run, and one for all that were not. */
void checked_say(const cell_refs *cells);

/* Runs the checks of an unpacked bundle from `path`. False when none could begin; `*whole` is false
 * when they were stopped. */
bool check_bundle_cells(cell_refs *awaiting, bool *whole, const run_options *asked,
                        const bundle_content *content, const char *path, error *err);

#endif
