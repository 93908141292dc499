/* A run's cells, arranged along their axes. */
#ifndef CUSWEEP_HISTORY_TABLE_H
#define CUSWEEP_HISTORY_TABLE_H

#include "model/run.h"

typedef struct {
    run_cell *cell;
    size_t *ranks; /* for each axis, the position of its value */
    verdict verdict;
} entry;

typedef struct {
    text_list axes;
    text_list *values; /* for each axis, in ascending order */
    entry *items;      /* the cells that the run selected */
    size_t count;
} table;

table table_of(arena *a, const run_record *run);

/* The same, with what `latest` or a bare `cuda: 13` stood for in their place. Several cells may
 * then have the same ranks. */
table table_exact(arena *a, const table *t);

/* How many numbers name a release on this axis: 1 for gcc, 2 for CUDA; 0 unless it has versions. */
size_t table_precision(const char *axis);

/* The cells that agree on every axis beyond gcc, CUDA and the target: one grid to draw. */
typedef struct {
    const char *title; /* such as "torch 2.5, std=17"; "" when there are no such axes */
    text_list gccs, cudas, targets;
    text_map *cells;
} facet;

typedef struct {
    facet *items;
    size_t count;
} facet_list;

facet_list table_facets(arena *a, const table *t);

/* NULL where the matrix has no such cell. */
const run_cell *facet_cell(const facet *f, const char *gcc, const char *cuda,
                           const char *target_id);

/* A value as people say it: "gcc 12", "CUDA 12.9", "sm_80", "std=17". */
const char *table_label(arena *a, const char *axis, const char *value);

/* Several values in the same way: "gcc 11, 12, clang 18". `last` stands before the last of a kind.
 */
const char *table_labels(arena *a, const char *axis, const text_list *values, const char *last);

/* "a, b and c". */
const char *table_enumerate(arena *a, const text_list *items, const char *before_last);

#endif
