/* Cells that fail for one reason share one finding. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "history/history.h"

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
            text_list_add(a, &parts,
                          table_label(a, t->axes.items[axis], text_list_join(a, &values, ", ")));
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
