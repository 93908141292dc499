/* The verdict of one cell: storing it, and finding it again for a later run or for `gate`. */
#ifndef CUSWEEP_STORE_VERDICTS_H
#define CUSWEEP_STORE_VERDICTS_H

#include "store/store.h"
#include "toolchain/reading.h"

bool store_add_build(long *id, store *s, const run_build *build, error *err);

/* Stores the cell's verdict, and all that comes with it. */
bool store_save_cell(store *s, const run_cell *c, error *err);
bool store_decide(store *s, long run, const decision *made, error *err);

/* It remembers what it has looked at, so it serves one sweep or one gate. */
typedef struct {
    store *store;
    const char *git; /* of the source, as source_identity gives it */
    present *machine;
    text_map *changes; /* by reading */
} standing;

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

standing *standing_new(arena *a, store *s, const source *at);

/* What has changed since the cell was decided; NULL when nothing has. It lasts as long as
 * `now`. */
const char *standing_change(standing *now, const run_cell *c);

/* Keeps a reading, and sets `*digest` to its name. */
bool standing_keep(const char **digest, arena *a, store *s, json_t *reading, error *err);

typedef struct {
    double longest_s; /* that one would have taken on a single core */
    long peak_kb;
} peaks;

/* Over the last ten runs that built a passing cell: a build that fails stops early, and says
 * little. It only guides, so without any, and on failure, it is zero. */
peaks store_peaks(store *s, const char *name);

#endif
