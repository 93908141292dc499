#include "plan/order.h"

#include <string.h>

#include "plan/cover.h"

enum {
    URGENCY_REQUIRED = 1,
    URGENCY_NEIGHBOUR = 2,
    URGENCY_COVER = 4,
    URGENCY_FAILED = 8,
    URGENCY_UNDER_WAY = 16
};

static past past_of(const plan *p, size_t position)
{
    return p->setup.past ? p->setup.past[position] : (past){0};
}

void order_begin(plan *p)
{
    const plan_setup *setup = &p->setup;
    if (!setup->budgeted && !setup->sampled) {
        return;
    }
    p->prospects = arena_alloc(p->a, setup->grid->count, sizeof *p->prospects);
    /* A run that is resumed has decided some already. */
    for (size_t i = 0; setup->open && i < setup->grid->count; i++) {
        if (setup->grid->items[i].selected && !setup->open[i]) {
            const past known = past_of(p, i);
            order_note_verdict(p, i,
                               known.failed     ? VERDICT_FAIL
                               : known.accepted ? VERDICT_PASS
                                                : VERDICT_UNSUPPORTED);
        }
    }
}

static bool comes_before(const node *one, const node *other)
{
    if (one->urgency != other->urgency) {
        return one->urgency > other->urgency;
    }
    if (one->last_run != other->last_run) {
        return one->last_run < other->last_run;
    }
    return one->task.expected_s != other->task.expected_s
               ? one->task.expected_s > other->task.expected_s
               : one->turn < other->turn;
}

static void move_forward(const queue *line, size_t at)
{
    for (node *moved = line->items[at];
         at > line->started && comes_before(moved, line->items[at - 1]); at--) {
        line->items[at] = line->items[at - 1];
        line->items[at - 1] = moved;
    }
}

void order_enqueue(plan *p, node *fresh)
{
    queue *line = &p->queues[fresh->task.kind];
    fresh->queued = true;
    LIST_ADD(p->a, line, fresh);
    move_forward(line, line->count - 1);
}

/* Lets a cell be built, if it is still to be, and sooner for this reason. */
static void want(plan *p, size_t position, int reason)
{
    node *build = p->prospects[position].build;
    const queue *line = &p->queues[TASK_BUILD];
    if (!build || (build->queued && build->urgency >= reason)) {
        return;
    }
    build->urgency |= reason;
    if (!build->queued) {
        order_enqueue(p, build);
        return;
    }
    for (size_t at = line->started; at < line->count; at++) {
        if (line->items[at] == build) {
            move_forward(line, at);
        }
    }
}

void order_offer(plan *p, node *build)
{
    size_t position = build->task.cell;
    const past before = past_of(p, position);
    build->urgency = (before.under_way ? URGENCY_UNDER_WAY : 0) |
                     (before.failed ? URGENCY_FAILED : 0) |
                     (p->setup.grid->items[position].need != NEED_NONE ? URGENCY_REQUIRED : 0);
    if (!p->prospects) {
        order_enqueue(p, build);
        return;
    }
    /* So each night's budget goes on to the cells that have waited longest. */
    build->last_run = before.run;
    p->prospects[position] =
        (prospect){.build = build, .refused = build->owner->refusal.verdict && !before.accepted};
    if (before.under_way || (before.failed && !p->setup.sampled)) {
        order_enqueue(p, build);
    }
}

static void want_neighbours(plan *p, size_t position)
{
    verdict v = p->prospects[position].verdict;
    bool tells = p->setup.sampled ? p->cover[position] : !past_of(p, position).failed;
    if (!tells || (v != VERDICT_FAIL && v != VERDICT_UNPROVEN)) {
        return;
    }
    for (size_t i = 0; i < p->setup.grid->count; i++) {
        const prospect *other = &p->prospects[i];
        if (other->build && !other->refused && cover_are_neighbours(p->setup.grid, position, i)) {
            want(p, i, URGENCY_NEIGHBOUR);
        }
    }
}

void order_note_verdict(plan *p, size_t position, verdict v)
{
    if (!p->prospects) {
        return;
    }
    p->prospects[position] = (prospect){.verdict = v, .refused = v == VERDICT_UNSUPPORTED};
    if (p->cover) {
        want_neighbours(p, position);
    }
}

void order_advance(plan *p)
{
    const grid *g = p->setup.grid;
    if (!p->prospects || p->cover || p->unanswered > 0) {
        return;
    }
    SCOPED_ARENA(scratch);
    bool *candidates = arena_alloc(scratch, g->count, sizeof *candidates);
    for (size_t i = 0; i < g->count; i++) {
        const prospect *one = &p->prospects[i];
        candidates[i] = !one->refused && (one->build || verdict_is_decided(one->verdict));
    }
    p->cover = cover_choose(p->a, g, candidates);
    for (size_t i = 0; i < g->count; i++) {
        if (p->cover[i]) {
            want(p, i, URGENCY_COVER);
        }
    }
    for (size_t i = 0; i < g->count; i++) {
        want_neighbours(p, i);
    }
    for (size_t i = 0; !p->setup.sampled && i < g->count; i++) {
        node *rest = p->prospects[i].build;
        if (rest && !rest->queued) {
            rest->urgency = p->prospects[i].refused ? 0 : rest->urgency;
            order_enqueue(p, rest);
        }
    }
}

bool plan_covers_with(const plan *p, size_t position)
{
    return p->cover && p->cover[position];
}

coverage plan_coverage(const plan *p)
{
    SCOPED_ARENA(a);
    const grid *g = p->setup.grid;
    bool *possible = arena_alloc(a, g->count, sizeof *possible);
    bool *covered = arena_alloc(a, g->count, sizeof *covered);
    coverage all = {0};
    for (size_t i = 0; p->prospects && i < g->count; i++) {
        const prospect *one = &p->prospects[i];
        possible[i] = g->items[i].selected && !one->refused;
        covered[i] = possible[i] && verdict_is_decided(one->verdict);
        all.cells += g->items[i].selected;
        all.left_out += g->items[i].selected && one->verdict == VERDICT_PENDING;
    }
    if (p->prospects) {
        all.pairs = (long)cover_count_pairs(g, possible);
        all.covered = (long)cover_count_pairs(g, covered);
    }
    return all;
}
