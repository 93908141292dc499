/* The history of every matrix in brief: what can be read of a year of runs in a moment. */
#ifndef CUSWEEP_STORE_OUTLINE_H
#define CUSWEEP_STORE_OUTLINE_H

#include "store/store.h"

typedef struct {
    run_record run;        /* without its cells */
    long builds, culprits; /* these counts grow when a finished run gains evidence */
} run_outline;

typedef struct {
    run_outline *items;
    size_t count;
} run_outlines;

/* The sweeps, oldest first. */
bool store_outline_runs(run_outlines *out, arena *a, store *s, error *err);

extern const field run_outline_fields[];

/* Its strings last for the visit only. */
typedef struct {
    const char *id;
    verdict verdict;
    need need;
} cell_outline;

/* Visits the cells that a run selected. */
typedef void cell_visitor(void *context, const cell_outline *c);
bool store_outline_cells(store *s, long run, cell_visitor *visit, void *context, error *err);

/* The id and axes of the cells that a run selected. */
bool store_outline_axes(run_cells *out, arena *a, store *s, long run, error *err);

/* The logs of a run's cells, each once; passing cells count only with `passes`. */
bool store_outline_logs(text_list *out, arena *a, store *s, long run, bool passes, error *err);

#endif
