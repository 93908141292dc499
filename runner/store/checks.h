/* What `check.gpu` adds to cells that have passed. Cells are records, as in store/parts.h. */
#ifndef CUSWEEP_STORE_CHECKS_H
#define CUSWEEP_STORE_CHECKS_H

#include "store/store.h"

/* The run, position and id of the passes of this source tree that a sweep could reuse, and would
 * then have to check. With `passes_only`, a check that failed counts as none. */
bool store_unchecked_passes(run_cells *out, arena *a, store *s, const char *tree, bool passes_only,
                            error *err);

/* Keeps every sweep from reusing the cell. */
bool store_never_reuse(store *s, const run_cell *c, error *err);

/* Gives each reused pass of the run the result of an earlier check of the same build. */
bool store_reuse_checks(store *s, long run, bool passes_only, error *err);

/* Stores the parts of the cell that a check changes. */
bool store_save_check(store *s, const run_cell *c, error *err);

#endif
