/* Runs as they travel between machines: the parts of a run, and its cells as records. The records
 * are those of a bundle, which docs/machines.md describes. */
#ifndef CUSWEEP_STORE_PARTS_H
#define CUSWEEP_STORE_PARTS_H

#include "store/store.h"

/* Notes which shard a run of this machine is, and which cells the other shards have. */
bool store_note_shard(store *s, long run, const grid *g, long shard, long shards,
                      const char *outline, error *err);

/* A run as a bundle has it, without its cells and with them; run 0 is the latest. NULL on failure.
 */
run_record *store_part_header(arena *a, store *s, long run, error *err);
run_record *store_part(arena *a, store *s, long run, error *err);

/* Where the state has met a sweep before. */
typedef struct {
    long home;     /* the run of this machine that it is, or 0 */
    long merged;   /* the latest imported run that has it, or 0 */
    bool replaced; /* a later sweep of its shard has taken its place there */
} origin_runs;

bool store_find_origin(origin_runs *out, store *s, const char *origin, error *err);

/* The numbers of a matrix's imported runs that lack a shard, newest first, and of its latest
 * imported run. */
bool store_incomplete_runs(run_list *out, long *latest, arena *a, store *s, const char *name,
                           error *err);

/* The position, axes and resolved versions of a run's decided cells. */
bool store_resolved(run_cells *out, arena *a, store *s, long run, error *err);

/* Begins an imported run, under the name that its matrix has in this state. */
bool store_add_imported(long *run, store *s, const char *name, const run_record *header,
                        error *err);

/* Adds the header's parts to it. `*replacing` tells whether one takes the place of another. */
bool store_add_parts(bool *replacing, store *s, long run, const run_record *header, error *err);

/* Gives an imported run this cell, still pending, unless it has it. */
bool store_place_cell(store *s, const run_cell *c, error *err);

/* The id, verdict, stage and files that its run has for this cell. Without it, the id is NULL. */
bool store_cell_now(run_cell *out, arena *a, store *s, const run_cell *c, error *err);

/* Drops the builds that no cell has any more, and finishes the run if all its parts are there. */
bool store_settle_imported(store *s, long run, error *err);

#endif
