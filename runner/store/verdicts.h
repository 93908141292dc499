/* The verdict of one cell: storing it, and finding it again for a later run or for `gate`. */
#ifndef CUSWEEP_STORE_VERDICTS_H
#define CUSWEEP_STORE_VERDICTS_H

#include "store/standing.h"

bool store_add_build(long *id, store *s, const run_build *build, error *err);

/* Stores the cell's verdict, and all that comes with it. */
bool store_save_cell(store *s, const run_cell *c, error *err);
bool store_decide(store *s, long run, const decision *made, error *err);

/* As `recall` of plan_setup. */
bool store_recall(standing *now, arena *a, decision *earlier);

/* The `inputs` to store with a new decision. They are those of an earlier one that still stands, so
 * that two verdicts have the same `inputs` only when nothing changed between them. */
const char *store_full_inputs(standing *now, arena *a, const decision *made);

typedef struct {
    past *cells;     /* for each cell of the grid */
    long largest_kb; /* the most that one process of a build held */
} recent_runs;

/* From the recent runs of the matrix with this name. It only guides, so failures leave it empty. */
recent_runs store_recent(arena *a, store *s, const char *name, const grid *g);

/* The stored_verdicts of each cell that any run has at this source, by its id, newest first. NULL
 * on failure. */
const text_map *store_evidence(arena *a, store *s, const source *at, error *err);

#endif
