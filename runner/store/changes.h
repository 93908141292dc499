/* A run beside the history of its matrix. */
#ifndef CUSWEEP_STORE_CHANGES_H
#define CUSWEEP_STORE_CHANGES_H

#include "store/store.h"

/* Sets `compared` in a run's document, for report_changes: null without an earlier run, else
 *   old    the earlier run
 *   cells  those whose verdict is not what it was. Each has `last`, its latest verdict but pending,
 *          and `old_*`, of its latest but pending and error; they may be older than that run.
 *   added, gone   rows with the `id` of each cell that only one of the two runs has
 *   tools  each `kind` and `value` whose toolchain differs, with the `old` and `new` version
 *   recipe whether a cell's `build` or `check` keys differ */
bool store_compare(json_t *run, store *s, baseline since, error *err);

/* Notes that `notify` has told of a run, or had nothing to tell. */
bool store_announce(store *s, long run, error *err);

#endif
