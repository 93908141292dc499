/* Building several targets together, and taking a group apart until each cell's verdict is its own.
 */
#include <string.h>

#include "matrix/target.h"
#include "plan/fit.h"
#include "plan/internal.h"

enum {
    URGENCY_REQUIRED = 1,
    URGENCY_FAILED = 2,
    URGENCY_UNDER_WAY = 4
};

node *groups_enqueue(plan *p, family *f, cell_list cells)
{
    const grid *g = p->setup.grid;
    task build = {.kind = TASK_BUILD, .tools = &f->tools, .cells = cells};
    build.name = cells.count == 1 ? g->items[cells.items[0]].id
                                  : text_format(p->a, "%s-%zu-targets", f->name, cells.count);
    int urgency = 0;
    for (size_t i = 0; i < cells.count; i++) {
        const past before = p->setup.past ? p->setup.past[cells.items[i]] : (past){0};
        text_list_add(p->a, &build.targets, plan_target(p, cells.items[i]));
        build.expected_s += before.cpu_s;
        urgency |= (before.under_way ? URGENCY_UNDER_WAY : 0) |
                   (before.failed ? URGENCY_FAILED : 0) |
                   (g->items[cells.items[i]].need != NEED_NONE ? URGENCY_REQUIRED : 0);
    }
    node *fresh = plan_enqueue(p, build, urgency);
    fresh->owner = f;
    return fresh;
}

/* One build for each distinct key; a cell with a NULL key is left out. */
static void enqueue_by_key(plan *p, family *f, const cell_list *cells, const char **keys)
{
    for (size_t i = 0; i < cells->count; i++) {
        const char *key = keys[i];
        cell_list group = {0};
        for (size_t j = i; key && j < cells->count; j++) {
            if (text_equal(keys[j], key)) {
                LIST_ADD(p->a, &group, cells->items[j]);
                keys[j] = NULL;
            }
        }
        if (key) {
            groups_enqueue(p, f, group);
        }
    }
}

/* nvcc refuses sm_100 together with sm_100f, and CMake is told of no target at all once one has
 * that suffix. A fat binary that has it may clash with any other cell. */
static const char *group_key(arena *a, const plan *p, size_t position)
{
    const char *id = plan_target(p, position);
    bool in_family = strchr(id, 'f');
    if (p->setup.isolate || (in_family && strchr(id, '+'))) {
        return id;
    }
    size_t under_way = p->setup.past ? p->setup.past[position].under_way : 0;
    return text_format(a, "%d %zu %s", in_family, under_way, reuse_recipe(a, p, position));
}

void groups_form(plan *p, family *f, const cell_list *cells)
{
    SCOPED_ARENA(scratch);
    const char **keys = arena_alloc(scratch, cells->count, sizeof *keys);
    for (size_t i = 0; i < cells->count; i++) {
        keys[i] = cells->count > 1 ? group_key(scratch, p, cells->items[i]) : "";
    }
    fit_keep_apart(keys, scratch, &p->setup, cells);
    enqueue_by_key(p, f, cells, keys);
}

/* Code that fails for one target mostly fails for the lowest, so that one is tried apart first. */
static void set_lowest_apart(plan *p, const node *done)
{
    const cell_list *cells = &done->task.cells;
    size_t lowest = 0;
    for (size_t i = 1; i < cells->count; i++) {
        lowest = target_compare(plan_target(p, cells->items[i]),
                                plan_target(p, cells->items[lowest])) < 0
                     ? i
                     : lowest;
    }
    cell_list rest = {0};
    for (size_t i = 0; i < cells->count; i++) {
        if (i != lowest) {
            LIST_ADD(p->a, &rest, cells->items[i]);
        }
    }
    groups_enqueue(p, done->owner, (cell_list){&cells->items[lowest], 1});
    groups_enqueue(p, done->owner, rest)->after_failure = true;
}

static size_t count_of(const outcome *o, verdict v)
{
    size_t count = 0;
    for (size_t i = 0; i < o->count; i++) {
        count += o->items[i].verdict == v;
    }
    return count;
}

/* A pass stands only where the whole group passed, and its own host code was compiled. */
static void regroup(bool *settled, plan *p, const node *done, const outcome *o)
{
    SCOPED_ARENA(scratch);
    bool all_pass = count_of(o, VERDICT_PASS) == o->count;
    const char **keys = arena_alloc(scratch, o->count, sizeof *keys);
    bool divided = false;
    for (size_t i = 0; i < o->count; i++) {
        bool shaped = o->items[i].verdict == VERDICT_PASS && o->shapes.count == o->count;
        keys[i] = shaped ? o->shapes.items[i] : done->task.targets.items[i];
        divided |= !text_equal(keys[i], keys[0]);
    }
    for (size_t i = 0; i < o->count; i++) {
        settled[i] = all_pass && !*keys[i];
        keys[i] = settled[i] ? NULL : divided ? keys[i] : done->task.targets.items[i];
    }
    enqueue_by_key(p, done->owner, &done->task.cells, keys);
}

void groups_split(bool *settled, plan *p, const node *done, const outcome *o)
{
    const task *build = &done->task;
    if (o->count == 1 && o->items[0].cause == CAUSE_OUT_OF_MEMORY && !build->needs_room) {
        groups_enqueue(p, done->owner, build->cells)->task.needs_room = true;
    } else if (o->count == 1 || o->host_failure) {
        for (size_t i = 0; i < o->count; i++) {
            settled[i] = true;
        }
    } else if (count_of(o, VERDICT_FAIL) == o->count && !done->after_failure) {
        set_lowest_apart(p, done);
    } else {
        regroup(settled, p, done, o);
    }
}
