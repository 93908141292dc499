/* A run beside the history of its matrix. */
#ifndef CUSWEEP_STORE_CHANGES_H
#define CUSWEEP_STORE_CHANGES_H

#include "store/store.h"

/* Sets `run->changes`, and what each cell was, for history_compare. A cell's earlier verdict may be
 * older than the run that is compared with. */
bool store_compare(run_record *run, arena *a, store *s, baseline since, error *err);

/* Notes that `notify` has told of a run, or had nothing to tell. */
bool store_announce(store *s, long run, error *err);

#endif
