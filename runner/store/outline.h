/* The history of every matrix in brief: what can be read of a year of runs in a moment. */
#ifndef CUSWEEP_STORE_OUTLINE_H
#define CUSWEEP_STORE_OUTLINE_H

#include "store/store.h"

/* The sweeps, oldest first, without their cells: run, name, branch, source, axes, started_at,
 * finished_at and wall_s; `tags`, joined by spaces; and the counts `builds` and `culprits`, which
 * grow when a finished run gains evidence. NULL on failure. */
json_t *store_outline_runs(arena *a, store *s, error *err);

/* Its strings last for the visit only. */
typedef struct {
    const char *id;
    verdict verdict;
    need need;
} cell_outline;

/* Visits the cells that a run selected. */
typedef void cell_visitor(void *context, const cell_outline *c);
bool store_outline_cells(store *s, long run, cell_visitor *visit, void *context, error *err);

/* Rows with the `id` and `axes` of the cells that a run selected. NULL on failure. */
json_t *store_outline_axes(arena *a, store *s, long run, error *err);

/* Rows with the `log` of each cell of a run, each log once; passing cells count only with `passes`.
 * NULL on failure. */
json_t *store_outline_logs(arena *a, store *s, long run, bool passes, error *err);

#endif
