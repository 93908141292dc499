/* From cells to tasks, and from the tasks' answers to verdicts. Nothing is run or stored here. */
#ifndef CUSWEEP_PLAN_PLAN_H
#define CUSWEEP_PLAN_PLAN_H

#include "base/map.h"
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
 * this order: cells that failed last time, then required ones, then the longest.
 */
task *plan_next(plan *p, task_kind kind);

/* How many of a kind could start now. */
size_t plan_ready(const plan *p, task_kind kind);

/* Takes a task's answer, calls `decide` for the cells that it settles, and readies what follows. */
void plan_finish(plan *p, task *done, const task_answer *given);

/* What the planner's files share. */

/* The open cells that differ only in target. */
typedef struct {
    cell_list cells;
    const char *name;
    toolset tools;
    bool recalled;  /* its reusable cells are settled, and gone from `cells` */
    result refusal; /* of the gcc, which a project may override */
} family;

typedef struct {
    task task; /* first, so that a task leads back to its node */
    family *owner;
    int urgency; /* of a build */
    struct {
        family **items;
        size_t count;
    } waiting;
    task_answer *answer; /* of a provide or probe, once it is there */
} node;

typedef struct {
    node **items;
    size_t count, started;
} queue;

struct plan {
    arena *a;
    plan_setup setup;
    queue queues[TASK_KINDS];
    text_map *shared; /* the nodes of provides and probes, by what they ask */
    text_map *names;  /* how many tasks wanted each */
};

#endif
