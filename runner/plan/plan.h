/* From cells to tasks, and from the tasks' answers to verdicts. Nothing is run or stored here. */
#ifndef CUSWEEP_PLAN_PLAN_H
#define CUSWEEP_PLAN_PLAN_H

#include "plan/result.h"
#include "toolchain/toolchain.h"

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
    size_t cell;
    result result;
    const toolset *tools; /* as far as they were found */
    const char *log;      /* that explains it */
    long build_id;        /* or 0 */
    const char
        *inputs; /* a digest of all that it is known to depend on; NULL: it may not be reused */
    long reused_from;   /* a run, or 0 */
    const char *recipe; /* a digest of the cell's `build` and `check` keys */
    /* For whoever stores it to fill in: what else its build was seen to depend on. */
    const char *reading, *git;
} decision;

/* What earlier runs tell of a cell. */
typedef struct {
    bool failed;
    double cpu_s;   /* of its last build */
    bool under_way; /* its build outlived an earlier scheduler */
} past;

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

/* For document_from_record and document_to_record. */
extern const field plan_build_fields[];

/* A digest of one cell's `build` and `check` keys. */
const char *plan_recipe(arena *a, const matrix *m, const grid *g, const cell *c);

plan *plan_new(arena *a, const plan_setup *setup);

/* A task of this kind that can start now, or NULL. It lasts as long as the plan. Builds come in
 * this order: cells that failed last time, then required ones, then the longest.
 */
task *plan_next(plan *p, task_kind kind);

/* How many of a kind could start now. */
size_t plan_ready(const plan *p, task_kind kind);

/* Takes a task's answer, calls `decide` for the cells that it settles, and readies what follows.
 * An answer is {"failure": RESULT} or, by kind, {"toolchain": ...}, what probe_toolchain returns,
 * or an outcome. */
void plan_finish(plan *p, task *done, const json_t *answer);

/* The answer of a provide that found its toolchain. A new reference. */
json_t *plan_provided(const toolchain *found);

/* The answer of a task that could not do its work. A new reference. */
json_t *plan_failure(const result *why);

#endif
