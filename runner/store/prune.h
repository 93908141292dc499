/* Removing runs. */
#ifndef CUSWEEP_STORE_PRUNE_H
#define CUSWEEP_STORE_PRUNE_H

#include "store/store.h"

/* Oldest first: run, name, purpose, imported, started_at, age_s, `newer` (how many later sweeps its
 * matrix has; for one of the file's own ref, only those count) and `kept` (why it may not be
 * removed, or null). NULL on failure. */
json_t *store_list_runs(arena *a, store *s, error *err);

/* Removes the runs with these numbers; it must be called in a transaction. Of a run whose verdicts
 * the others still reuse, only those cells and their builds stay, and its purpose is `pruned`. */
bool store_prune(store *s, json_t *runs, error *err);

/* An object whose keys are the files and whole folders of the state that rows refer to.
 * A folder of logs that may be needed in part is there with a final slash. */
const json_t *store_paths_in_use(arena *a, store *s, error *err);

/* Of the pages that hold something: no less than the file's size after store_compact. */
double store_bytes_in_use(store *s);

/* Gives free pages back to the file system. */
bool store_compact(store *s, error *err);

#endif
