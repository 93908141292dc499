/* Removing runs. */
#ifndef CUSWEEP_STORE_PRUNE_H
#define CUSWEEP_STORE_PRUNE_H

#include "store/store.h"

typedef struct {
    run_record run; /* its number, name, purpose and start, and whether it was imported */
    double age_s;
    long newer; /* its matrix's later sweeps; for one of the file's own ref, only those count */
    const char *kept; /* why it may not be removed, or NULL */
} aged_run;

typedef struct {
    aged_run *items;
    size_t count;
} aged_runs;

/* Oldest first. */
bool store_list_runs(aged_runs *out, arena *a, store *s, error *err);

/* Removes these runs; it must be called in a transaction. Of a run whose verdicts
 * the others still reuse, only those cells and their builds stay, and its purpose is `pruned`. */
bool store_prune(store *s, const aged_runs *runs, error *err);

/* Its keys are the files and whole folders of the state that rows refer to. A folder of logs that
 * may be needed in part is there with a final slash. NULL on failure. */
const text_map *store_paths_in_use(arena *a, store *s, error *err);

/* Of the pages that hold something: no less than the file's size after store_compact. */
double store_bytes_in_use(store *s);

/* Gives free pages back to the file system. */
bool store_compact(store *s, error *err);

#endif
