/* The grid as evidence: what a failure's passing neighbours say about it. */
#include <stdint.h>

#include "history/history.h"

/* Comparing every failure with every pass is left out beyond this many pairs. */
#define MOST_COMPARISONS 50000000U

typedef struct {
    const entry **items;
    size_t count;
} line;

typedef struct {
    arena *a; /* the run's */
    const table *t;
    text_map *lines; /* the passing cells that agree on all axes but one */
} passes;

/* An error that looks like the project's own, and the cause when it vanishes in one direction. */
static const struct {
    const char *axis;
    bool passes_above;
    cause cause;
} verdicts_of_the_grid[] = {
    {"gcc", true, CAUSE_HOST_COMPILER_TOO_OLD},
    {"gcc", false, CAUSE_HOST_COMPILER_TOO_NEW},
    {"gencode", true, CAUSE_ARCH_FEATURE_MISSING},
    {"torch", false, CAUSE_API_REMOVED},
    {"cuda", false, CAUSE_API_REMOVED},
};

static const char *line_key(arena *a, const table *t, const entry *e, size_t free_axis)
{
    buffer key = {0};
    for (size_t axis = 0; axis < t->axes.count; axis++) {
        buffer_print(a, &key, "%ld ", axis == free_axis ? -1L : (long)e->ranks[axis]);
    }
    return key.data;
}

static text_map *index_passes(arena *a, const table *t)
{
    text_map *lines = map_new(a);
    EACH(e, t) {
        SCOPED_ARENA(scratch);
        for (size_t axis = 0; axis < t->axes.count && e->verdict == VERDICT_PASS; axis++) {
            const char *key = line_key(scratch, t, e, axis);
            if (!map_has(lines, key)) {
                map_set(lines, key, arena_alloc(a, 1, sizeof(line)));
            }
            line *same = map_get(lines, key);
            LIST_ADD(a, same, e);
        }
    }
    return lines;
}

/* Fewest axes changed; then the target kept, as nobody swaps a GPU; then the fewest steps. */
static uint64_t distance(const table *t, const entry *from, const entry *to)
{
    uint64_t total = 0;
    for (size_t axis = 0; axis < t->axes.count; axis++) {
        size_t ours = from->ranks[axis];
        size_t theirs = to->ranks[axis];
        if (ours != theirs) {
            total += (1ULL << 48U) + ((uint64_t)(axis == AXIS_GENCODE) << 40U) +
                     ((uint64_t)(ours > theirs ? ours - theirs : theirs - ours) << 8U) + axis;
        }
    }
    return total;
}

static const entry *nearer(const table *t, const entry *from, const entry *best, const entry *other)
{
    return !best || distance(t, from, other) < distance(t, from, best) ? other : best;
}

static const char *describe_change(arena *a, const table *t, const entry *from, const entry *to)
{
    text_list changes = {0};
    const char *built_for = "";
    for (size_t axis = 0; axis < t->axes.count; axis++) {
        if (from->ranks[axis] != to->ranks[axis]) {
            const char *label =
                table_label(a, t->axes.items[axis], t->values[axis].items[to->ranks[axis]]);
            if (axis == AXIS_GENCODE) {
                built_for = text_format(a, " for %s", label);
            } else {
                text_list_add(a, &changes, label);
            }
        }
    }
    return text_format(a, "builds%s%s%s", built_for, changes.count > 0 ? " with " : "",
                       text_list_join(a, &changes, " and "));
}

typedef struct {
    const entry *nearest;
    bool above, below;
} along;

static along look_along(const passes *p, const entry *e, size_t axis)
{
    SCOPED_ARENA(scratch);
    const line *same = map_get(p->lines, line_key(scratch, p->t, e, axis));
    along seen = {0};
    for (size_t i = 0; same && i < same->count; i++) {
        const entry *other = same->items[i];
        seen.nearest = nearer(p->t, e, seen.nearest, other);
        seen.above |= other->ranks[axis] > e->ranks[axis];
        seen.below |= other->ranks[axis] < e->ranks[axis];
    }
    return seen;
}

static void attribute(arena *a, const table *t, const entry *e, const along *seen)
{
    for (size_t i = 0; i < COUNT_OF(verdicts_of_the_grid); i++) {
        long axis = text_list_find(&t->axes, verdicts_of_the_grid[i].axis);
        if (axis >= 0 && seen[axis].above != seen[axis].below &&
            seen[axis].above == verdicts_of_the_grid[i].passes_above) {
            const char *label =
                table_label(a, t->axes.items[axis], t->values[axis].items[e->ranks[axis]]);
            e->cell->cause_in_log = e->cell->result.cause;
            e->cell->result.cause = verdicts_of_the_grid[i].cause;
            e->cell->result.advice =
                text_format(a,
                            "It looks like a mistake in the source, but the same source %s, with "
                            "nothing else changed. Use that, or adapt the quoted line to %s.",
                            describe_change(a, t, e, seen[axis].nearest), label);
            return;
        }
    }
}

static void examine(const passes *p, const entry *e, bool search_all)
{
    SCOPED_ARENA(a);
    const table *t = p->t;
    along *seen = arena_alloc(a, t->axes.count, sizeof *seen);
    const entry *best = NULL;
    for (size_t axis = 0; axis < t->axes.count; axis++) {
        seen[axis] = look_along(p, e, axis);
        if (seen[axis].nearest) {
            best = nearer(t, e, best, seen[axis].nearest);
            text_list_add(p->a, &e->cell->varies_with, t->axes.items[axis]);
        }
    }
    search_all = search_all && !best;
    for (size_t i = 0; search_all && i < t->count; i++) {
        best = t->items[i].verdict == VERDICT_PASS ? nearer(t, e, best, &t->items[i]) : best;
    }
    if (best) {
        e->cell->nearest_pass =
            (nearest_pass){best->cell->id, text_copy(p->a, describe_change(a, t, e, best))};
    }
    if (e->cell->result.cause == CAUSE_SOURCE_ERROR) {
        attribute(p->a, t, e, seen);
    }
}

void derive_neighbours(arena *a, const table *t)
{
    SCOPED_ARENA(scratch);
    const passes p = {a, t, index_passes(scratch, t)};
    bool search_all = p.lines->keys.count > 0 && t->count * t->count <= MOST_COMPARISONS;
    EACH(e, t) {
        if (verdict_is_bad(e->verdict)) {
            examine(&p, e, search_all);
        }
    }
}
