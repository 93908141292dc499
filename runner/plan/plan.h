/* From cells to tasks, and from the tasks' answers to verdicts. Nothing is run or stored here. */
#ifndef CUSWEEP_PLAN_PLAN_H
#define CUSWEEP_PLAN_PLAN_H

#include "matrix/matrix.h"

typedef struct plan plan;

/* Positions in the grid. */
typedef struct {
    size_t *items;
    size_t count;
} cell_list;

typedef enum {
    TASK_PROVIDE, /* find or install a toolchain */
    TASK_PROBE,   /* see what a set of tools refuses */
    TASK_BUILD,
    TASK_KINDS
} task_kind;

typedef struct {
    task_kind kind;
    const char *name;          /* unique in the plan, and fit for a file's name */
    toolchain_request request; /* provide */
    const toolset *tools;      /* probe and build */
    text_list targets;         /* probe */
    size_t cell;               /* build: its position in the grid */
    bool is_second_try;
    bool needs_room; /* build: it ran out of memory once, so no compiler is to run beside its own */
    double expected_s; /* build: of CPU, from earlier runs; 0 when they do not tell */

    /* For whoever runs it to fill in. */
    const char *log;
    long build_id;
} task;

typedef struct {
    const matrix *matrix;
    const grid *grid;
    const bool *open;   /* for each cell: whether it is to be decided; NULL: the selected ones */
    const past *past;   /* for each cell; or NULL */
    const char *inputs; /* a digest of what all cells depend on; or NULL */
    bool retry_failed;  /* only passes are reused */
    bool budgeted;      /* the most telling cells come first */
    bool sampled;       /* only a covering set is built, and the neighbours of its failures */

    /* Makes `earlier` the latest decision with its `inputs` that still stands, if
     * there is one. NULL: nothing is reused. */
    bool (*recall)(void *context, arena *a, decision *earlier);
    void (*decide)(void *context, const decision *made);
    void *context;
} plan_setup;

/* A digest of one cell's `build` and `check` keys. */
const char *plan_recipe(arena *a, const matrix *m, const grid *g, const cell *c);

plan *plan_new(arena *a, const plan_setup *setup);

/* A task of this kind that can start now, or NULL. It lasts as long as the plan. Builds come in
 * this order: cells that failed last time, then required ones, then the longest. With a budget, a
 * covering set and the neighbours of new failures come after the first. */
task *plan_next(plan *p, task_kind kind);

/* How many of a kind could start now. */
size_t plan_ready(const plan *p, task_kind kind);

/* Takes a task's answer, calls `decide` for the cells that it settles, and readies what follows. */
void plan_finish(plan *p, task *done, const task_answer *given);

/* For a plan with a budget or a sample: whether a cell is one of its covering set, and what has
 * been decided so far. Other plans give false and {0}. */
bool plan_covers_with(const plan *p, size_t position);
coverage plan_coverage(const plan *p);

#endif
