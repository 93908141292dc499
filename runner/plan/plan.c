#include "plan/plan.h"

#include <string.h>

#include "base/digest.h"
#include "model/run.h"
#include "plan/internal.h"

enum {
    LONGEST_NAME = 160
};

static const char *unique_name(plan *p, const char *wanted)
{
    if (strlen(wanted) > LONGEST_NAME) {
        wanted = text_format(p->a, "%.*s-%.8s", LONGEST_NAME, wanted, digest_text(p->a, wanted));
    }
    if (map_add(p->names, wanted)) {
        map_set(p->names, wanted, arena_alloc(p->a, 1, sizeof(int)));
    }
    int *uses = map_get(p->names, wanted);
    return ++*uses == 1 ? wanted : text_format(p->a, "%s~%d", wanted, *uses);
}

static bool comes_before(const node *one, const node *other)
{
    return one->urgency != other->urgency ? one->urgency > other->urgency
                                          : one->task.expected_s > other->task.expected_s;
}

node *plan_enqueue(plan *p, task work, int urgency)
{
    node *fresh = arena_alloc(p->a, 1, sizeof *fresh);
    fresh->task = work;
    fresh->task.name = unique_name(p, work.name);
    fresh->urgency = urgency;
    queue *line = &p->queues[work.kind];
    LIST_ADD(p->a, line, fresh);
    for (size_t at = line->count - 1;
         at > line->started && comes_before(fresh, line->items[at - 1]); at--) {
        line->items[at] = line->items[at - 1];
        line->items[at - 1] = fresh;
    }
    return fresh;
}

void plan_decide(const plan *p, const family *f, size_t position, result r, const task *by)
{
    SCOPED_ARENA(scratch);
    const char *inputs = r.verdict == VERDICT_ERROR ? NULL : reuse_inputs(scratch, p, f, position);
    p->setup.decide(p->setup.context,
                    &(decision){position, r, &f->tools, by->log, by->build_id, inputs, 0,
                                reuse_recipe(scratch, p, position), NULL, NULL});
}

const char *plan_target(const plan *p, size_t position)
{
    return p->setup.grid->items[position].values[AXIS_GENCODE];
}

plan *plan_new(arena *a, const plan_setup *setup)
{
    SCOPED_ARENA(scratch);
    plan *p = arena_alloc(a, 1, sizeof *p);
    *p = (plan){.a = a, .setup = *setup, .shared = map_new(a), .names = map_new(a)};
    text_map *positions = map_new(scratch);
    struct {
        family *items;
        size_t count;
    } families = {0};
    for (size_t i = 0; i < setup->grid->count; i++) {
        if (!(setup->open ? setup->open[i] : setup->grid->items[i].selected)) {
            continue;
        }
        SCOPED_ARENA(one_cell);
        const char *id = setup->grid->items[i].id;
        const char *own = strstr(id, text_format(one_cell, "-%s", plan_target(p, i)));
        const char *name = text_format(one_cell, "%.*s%s", (int)(own - id), id,
                                       own + 1 + strlen(plan_target(p, i)));
        size_t at = map_position(positions, name);
        if (at >= families.count) {
            LIST_ADD(a, &families, (family){.name = text_copy(a, name)});
        }
        LIST_ADD(a, &families.items[at].cells, i);
    }
    for (size_t i = 0; i < families.count; i++) {
        tools_advance(p, &families.items[i]);
    }
    return p;
}

size_t plan_ready(const plan *p, task_kind kind)
{
    return p->queues[kind].count - p->queues[kind].started;
}

task *plan_next(plan *p, task_kind kind)
{
    queue *ready = &p->queues[kind];
    return plan_ready(p, kind) > 0 ? &ready->items[ready->started++]->task : NULL;
}

void plan_finish(plan *p, task *done, const task_answer *given)
{
    node *finished = (node *)done;
    if (done->kind == TASK_BUILD) {
        builds_finish(p, finished, given);
        return;
    }
    finished->answer = memcpy(arena_alloc(p->a, 1, sizeof *given), given, sizeof *given);
    record_detach(finished->answer, p->a, answer_fields);
    for (size_t i = 0; i < finished->waiting.count; i++) {
        tools_advance(p, finished->waiting.items[i]);
    }
}
