/* Cells that fail for one reason share one finding, and their passing neighbours say more about it.
 */
#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "history/history.h"

/* The grid as evidence: what a failure's passing neighbours say about it. */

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
    {"cuda", true, CAUSE_TOOLKIT_TOO_OLD},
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
        /* No version of one compiler is older or newer than one of another. */
        if (!text_equal(compiler_kind(other->cell->id), compiler_kind(e->cell->id))) {
            continue;
        }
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
            text_list_add(p->a, &e->cell->varies_with,
                          axis == AXIS_GCC ? compiler_kind(e->cell->id) : t->axes.items[axis]);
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

typedef struct {
    const entry **items;
    size_t count;
} group;

/* Evidence differs between cells in what is no part of the reason: the toolchain's folders,
 * temporary names, versions, targets, and the quotes and layout of each compiler version. */
static const char *gist(arena *a, const char *evidence)
{
    text_list words = text_split(a, evidence ? evidence : "", " ");
    buffer kept = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *slash = strrchr(words.items[i], '/');
        const char *word = slash ? slash + 1 : words.items[i];
        bool varies =
            text_starts(word, "tmpxft_") || strstr(word, "sm_") || strstr(word, "compute_");
        for (const char *at = word; *at && !varies; at++) {
            if (isalpha((unsigned char)*at)) {
                buffer_add(a, &kept, at, 1);
            }
        }
    }
    return buffer_text(&kept);
}

static const char *reason_of(arena *a, const entry *e)
{
    const char *evidence = e->cell->result.evidence;
    /* A refusal is short, and its versions are its point. */
    bool exact = e->verdict == VERDICT_UNSUPPORTED || e->verdict == VERDICT_ERROR;
    return text_format(a, "%s %s %s", verdict_name(e->verdict), cause_id(e->cell->result.cause),
                       exact && evidence ? evidence : gist(a, evidence));
}

/* A cell with a second fault has no passing neighbour to show what its first one depends on. The
 * same error in other cells shows it. */
static void share_attributions(const table *t)
{
    SCOPED_ARENA(a);
    text_map *explained = map_new(a);
    EACH(e, t) {
        if (e->cell->cause_in_log) {
            map_set(explained, gist(a, e->cell->result.evidence), e->cell);
        }
    }
    for (size_t i = 0; i < t->count && explained->keys.count > 0; i++) {
        run_cell *c = t->items[i].cell;
        const run_cell *twin = c->result.cause == CAUSE_SOURCE_ERROR
                                   ? map_get(explained, gist(a, c->result.evidence))
                                   : NULL;
        if (twin) {
            c->cause_in_log = twin->cause_in_log;
            c->result.cause = twin->result.cause;
            c->result.advice = twin->result.advice;
        }
    }
}

static int weight(verdict v)
{
    return v == VERDICT_FAIL ? 0 : v == VERDICT_UNPROVEN ? 1 : v == VERDICT_ERROR ? 2 : 3;
}

static int most_urgent_first(const void *left, const void *right)
{
    const group *ours = left;
    const group *theirs = right;
    int order = weight(ours->items[0]->verdict) - weight(theirs->items[0]->verdict);
    if (order == 0 && ours->count != theirs->count) {
        order = ours->count > theirs->count ? -1 : 1;
    }
    return order != 0 ? order : ours->items[0] < theirs->items[0] ? -1 : 1;
}

/* The values that the cells have, on each axis where they do not have them all. */
static const char *describe_extent(arena *a, const table *t, const group *g)
{
    text_list parts = {0};
    for (size_t axis = 0; axis < t->axes.count; axis++) {
        bool *present = arena_alloc(a, t->values[axis].count, sizeof *present);
        for (size_t i = 0; i < g->count; i++) {
            present[g->items[i]->ranks[axis]] = true;
        }
        text_list values = {0};
        for (size_t i = 0; i < t->values[axis].count; i++) {
            text_list_add_all(a, &values, present[i] ? t->values[axis].items[i] : NULL, NULL);
        }
        if (values.count < t->values[axis].count) {
            text_list_add(a, &parts, table_labels(a, t->axes.items[axis], &values, ", "));
        }
    }
    return parts.count > 0        ? text_list_join(a, &parts, "; ")
           : g->count == t->count ? "the whole grid"
                                  : "across the grid";
}

static finding finding_of(arena *a, const table *t, const group *g, size_t number)
{
    SCOPED_ARENA(scratch);
    finding f = {.first = g->items[0]->cell,
                 .extent = text_copy(a, describe_extent(scratch, t, g))};
    EACH(e, g) {
        (*e)->cell->finding = number;
        LIST_ADD(a, &f.cells, (*e)->cell);
    }
    return f;
}

void derive_findings(run_record *run, arena *a, const table *t)
{
    SCOPED_ARENA(scratch);
    share_attributions(t);
    text_map *reasons = map_new(scratch);
    struct {
        group *items;
        size_t count;
    } groups = {0};
    EACH(e, t) {
        SCOPED_ARENA(one);
        if (e->verdict == VERDICT_PASS || e->verdict == VERDICT_PENDING) {
            continue;
        }
        size_t at = map_position(reasons, reason_of(one, e));
        if (at >= groups.count) {
            LIST_ADD(scratch, &groups, (group){0});
        }
        LIST_ADD(scratch, &groups.items[at], e);
    }
    if (groups.items) {
        qsort(groups.items, groups.count, sizeof *groups.items, most_urgent_first);
    }
    for (size_t i = 0; i < groups.count; i++) {
        LIST_ADD(a, &run->findings, finding_of(a, t, &groups.items[i], i + 1));
    }
}
