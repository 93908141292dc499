/* For the planner's files: which builds start, and in which order. */
#ifndef CUSWEEP_PLAN_ORDER_H
#define CUSWEEP_PLAN_ORDER_H

#include "base/map.h"
#include "plan/plan.h"

/* The open cells that differ only in target. */
typedef struct {
    cell_list cells;
    const char *name;
    size_t number;
    toolset tools;
    bool recalled;  /* its reusable cells are settled, and gone from `cells` */
    result refusal; /* of the gcc, which a project may override */
} family;

typedef struct {
    task task; /* first, so that a task leads back to its node */
    family *owner;
    /* Of a build, in the order in which they count, with `task.expected_s` before `turn`. */
    int urgency;
    long last_run;
    size_t turn;
    bool queued;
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

/* What is known of a cell, in a plan that chooses among them. */
typedef struct {
    node *build;
    verdict verdict;
    bool refused; /* by its toolchain, so it can tell nothing of the project */
} prospect;

struct plan {
    arena *a;
    plan_setup setup;
    queue queues[TASK_KINDS];
    text_map *shared;  /* the nodes of provides and probes, by what they ask */
    text_map *names;   /* how many tasks wanted each */
    size_t unanswered; /* of those */

    prospect *prospects; /* for each cell; NULL unless there is a budget or a sample */
    const bool *cover;   /* likewise, once all toolchains are probed */
};

void order_begin(plan *p);

/* Adds a provide or a probe, or a build that is to be tried again, to its queue. */
void order_enqueue(plan *p, node *fresh);

/* The same for a cell's first build, unless it is to wait for its turn or to be left out. */
void order_offer(plan *p, node *build);

void order_note_verdict(plan *p, size_t position, verdict v);

/* To be called whenever the last toolchain may have been probed. */
void order_advance(plan *p);

#endif
