/* Runs as they travel between machines: the parts of a run, and its cells as records. The records
 * are those of a bundle, which docs/shards.md describes. */
#ifndef CUSWEEP_STORE_PARTS_H
#define CUSWEEP_STORE_PARTS_H

#include "store/store.h"

/* Notes which shard a run of this machine is, and which cells the other shards have. */
bool store_note_shard(store *s, long run, const grid *g, long shard, long shards,
                      const char *outline, error *err);

/* The header of a run, whose member "run" is its number; run 0 is the latest. NULL on failure. */
json_t *store_part_header(arena *a, store *s, long run, error *err);

/* Its cells. "kept" is the run that built each. NULL on failure. */
json_t *store_part_cells(arena *a, store *s, long run, error *err);

/* Rows with run, imported and replaced, of the runs that hold this origin. NULL on failure. */
const json_t *store_runs_with(arena *a, store *s, const char *origin, error *err);

/* Rows with run and latest, of a matrix's imported runs that lack a shard; newest first. */
const json_t *store_incomplete_runs(arena *a, store *s, const char *name, error *err);

/* Rows with position, axes and resolved, of a run's decided cells. */
const json_t *store_resolved(arena *a, store *s, long run, error *err);

/* Begins an imported run, under the name that its matrix has in this state. */
bool store_add_imported(long *run, store *s, const char *name, json_t *header, error *err);

/* Adds the header's parts to it. `*replacing` tells whether one takes the place of another. */
bool store_add_parts(bool *replacing, store *s, long run, json_t *header, error *err);

/* Gives an imported run this cell, still pending, unless it has it. */
bool store_place_cell(store *s, long run, json_t *record, error *err);

/* Rows with verdict, stage, files and build: one if the run has this cell, else none. */
const json_t *store_cell_now(arena *a, store *s, long run, json_t *record, error *err);

/* Stores the record's verdict, for no sweep to reuse. */
bool store_take_cell(store *s, long run, json_t *record, long build, error *err);

/* Drops the builds that no cell has any more, and finishes the run if all its parts are there. */
bool store_settle_imported(store *s, long run, error *err);

#endif
