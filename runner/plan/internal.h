/* What the planner's files share. */
#ifndef CUSWEEP_PLAN_INTERNAL_H
#define CUSWEEP_PLAN_INTERNAL_H

#include "base/map.h"
#include "plan/plan.h"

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

/* Adds a task to its queue, and makes its name unique. */
node *plan_enqueue(plan *p, task work, int urgency);

void plan_decide(const plan *p, const family *f, size_t position, result r, const task *by);

const char *plan_target(const plan *p, size_t position);

/* Asks for the family's tools and probe, and goes on to its builds when they are all there. */
void tools_advance(plan *p, family *f);

/* The digests of the cell's `build` and `check` keys, and of all its inputs or NULL. */
const char *reuse_recipe(arena *a, const plan *p, size_t position);
const char *reuse_inputs(arena *a, const plan *p, const family *f, size_t position);

/* Decides the cells whose inputs are unchanged, and takes them out of the family. */
void reuse_settle(plan *p, family *f);

/* Settles what the probe refuses and readies the builds of the rest. */
void builds_begin(plan *p, family *f, const node *probe);
void builds_finish(plan *p, const node *done, const task_answer *given);

#endif
