#include "history/table.h"

#include <stdlib.h>
#include <string.h>

#include "matrix/spelling.h"
#include "model/target.h"

static int target_order(const void *left, const void *right)
{
    return target_compare(*(const char *const *)left, *(const char *const *)right);
}

static void sort_values(text_list *values, size_t axis)
{
    if (axis == AXIS_GENCODE && values->count > 1) {
        qsort(values->items, values->count, sizeof *values->items, target_order);
        return;
    }
    text_list_sort(values);
    /* gcc's `latest` belongs with its numbers, before any clang. */
    for (size_t i = values->count; axis == AXIS_GCC && i-- > 1 &&
                                   text_equal(values->items[i], "latest") &&
                                   text_equal(compiler_kind(values->items[i - 1]), "clang");) {
        values->items[i] = values->items[i - 1];
        values->items[i - 1] = "latest";
    }
}

static const char *value_of(const table *t, const run_cell *row, size_t axis)
{
    const char *value = pairs_get(&row->axes, t->axes.items[axis]);
    return value ? value : "";
}

/* `named` has each cell's value. */
static void rank_axis(table *t, arena *a, size_t axis, const char *const *named)
{
    SCOPED_ARENA(scratch);
    text_map *seen = map_new(scratch);
    text_list *values = &t->values[axis];
    *values = (text_list){0};
    for (size_t i = 0; i < t->count; i++) {
        text_list_add_all(a, values, map_add(seen, named[i]) ? named[i] : NULL, NULL);
    }
    sort_values(values, axis);
    text_map *ranks = map_new(scratch);
    EACH(value, values) {
        map_add(ranks, *value);
    }
    for (size_t i = 0; i < t->count; i++) {
        t->items[i].ranks[axis] = map_position(ranks, named[i]);
    }
}

table table_of(arena *a, const run_record *run)
{
    table t = {.axes = run->axes};
    t.values = arena_alloc(a, t.axes.count, sizeof *t.values);
    t.items = arena_alloc(a, run->cells.count, sizeof *t.items);
    size_t *ranks = arena_alloc(a, run->cells.count * t.axes.count, sizeof *ranks);
    EACH(c, &run->cells) {
        if (c->selected) {
            t.items[t.count] = (entry){c, ranks + t.count * t.axes.count, c->result.verdict};
            t.count++;
        }
    }
    const char **named = arena_alloc(a, t.count, sizeof *named);
    for (size_t axis = 0; axis < t.axes.count; axis++) {
        for (size_t i = 0; i < t.count; i++) {
            named[i] = value_of(&t, t.items[i].cell, axis);
        }
        rank_axis(&t, a, axis, named);
    }
    return t;
}

size_t table_precision(const char *axis)
{
    return spelling_kind(axis) != KIND_VERSION ? 0 : text_equal(axis, "gcc") ? 1 : 2;
}

static void settle_axis(table *t, arena *a, size_t axis)
{
    size_t precision = table_precision(t->axes.items[axis]);
    const char **named = arena_alloc(a, t->count, sizeof *named);
    bool changed = false;
    for (size_t i = 0; i < t->count; i++) {
        named[i] = t->values[axis].items[t->items[i].ranks[axis]];
        const char *tool = axis == AXIS_GCC ? compiler_kind(named[i]) : t->axes.items[axis];
        const char *exact = version_precision(compiler_version(named[i])) < precision &&
                                    !torch_is_from_pip(named[i])
                                ? pairs_get(&t->items[i].cell->resolved, tool)
                                : NULL;
        if (exact) {
            named[i] = compiler_value(a, tool, version_cut(a, exact, precision));
            changed = true;
        }
    }
    if (changed) {
        rank_axis(t, a, axis, named);
    }
}

table table_exact(arena *a, const table *t)
{
    size_t axes = t->axes.count;
    table exact = {t->axes, arena_alloc(a, axes, sizeof *t->values),
                   arena_alloc(a, t->count, sizeof *t->items), t->count};
    size_t *ranks = arena_alloc(a, t->count * axes, sizeof *ranks);
    for (size_t i = 0; i < t->count; i++) {
        exact.items[i] = t->items[i];
        exact.items[i].ranks = memcpy(ranks + i * axes, t->items[i].ranks, axes * sizeof *ranks);
    }
    for (size_t axis = 0; axis < axes; axis++) {
        exact.values[axis] = t->values[axis];
        settle_axis(&exact, a, axis);
    }
    return exact;
}

const char *table_label(arena *a, const char *axis, const char *value)
{
    static const char *const spoken[][2] = {{"clang", "clang "},
                                            {"cuda", "CUDA "},
                                            {"gencode", ""},
                                            {"torch", "torch "},
                                            {"python", "Python "}};
    if (text_equal(axis, "gcc")) {
        return text_format(a, "%s %s", compiler_kind(value), compiler_version(value));
    }
    for (size_t i = 0; i < COUNT_OF(spoken); i++) {
        if (text_equal(spoken[i][0], axis)) {
            return text_format(a, "%s%s", spoken[i][1], value);
        }
    }
    return text_format(a, "%s=%s", axis, value);
}

const char *table_enumerate(arena *a, const text_list *items, const char *before_last)
{
    buffer text = {0};
    for (size_t i = 0; i < items->count; i++) {
        buffer_print(a, &text, "%s%s",
                     i == 0                 ? ""
                     : i + 1 < items->count ? ", "
                                            : before_last,
                     items->items[i]);
    }
    return buffer_text(&text);
}

const char *table_labels(arena *a, const char *axis, const text_list *values, const char *last)
{
    if (!text_equal(axis, "gcc")) {
        return table_label(a, axis, table_enumerate(a, values, last));
    }
    text_list kinds = {0};
    for (const char *const *kind = compiler_kinds; *kind; kind++) {
        text_list versions = {0};
        EACH(value, values) {
            text_list_add_all(
                a, &versions,
                text_equal(compiler_kind(*value), *kind) ? compiler_version(*value) : NULL, NULL);
        }
        text_list_add_all(
            a, &kinds,
            versions.count > 0 ? table_label(a, *kind, table_enumerate(a, &versions, last)) : NULL,
            NULL);
    }
    return text_list_join(a, &kinds, last);
}

static const char *facet_title(arena *a, const table *t, const entry *e)
{
    text_list labels = {0};
    for (size_t axis = FIXED_AXES; axis < t->axes.count; axis++) {
        text_list_add(a, &labels, table_label(a, t->axes.items[axis], value_of(t, e->cell, axis)));
    }
    return text_list_join(a, &labels, ", ");
}

static const char *place(arena *a, const char *gcc, const char *cuda, const char *target_id)
{
    return text_format(a, "%s %s %s", gcc, cuda, target_id);
}

facet_list table_facets(arena *a, const table *t)
{
    facet_list facets = {0};
    text_map *positions = map_new(a);
    for (size_t i = 0; i < t->count; i++) {
        SCOPED_ARENA(scratch);
        const char *title = facet_title(scratch, t, &t->items[i]);
        size_t at = map_position(positions, title);
        if (at >= facets.count) {
            LIST_ADD(a, &facets, (facet){.title = text_copy(a, title), .cells = map_new(a)});
        }
        facet *f = &facets.items[at];
        const run_cell *row = t->items[i].cell;
        const char *gcc = value_of(t, row, AXIS_GCC);
        const char *cuda = value_of(t, row, AXIS_CUDA);
        const char *target_id = value_of(t, row, AXIS_GENCODE);
        text_list_add_once(a, &f->gccs, gcc);
        text_list_add_once(a, &f->cudas, cuda);
        text_list_add_once(a, &f->targets, target_id);
        map_set(f->cells, place(scratch, gcc, cuda, target_id), row);
    }
    for (size_t i = 0; i < facets.count; i++) {
        sort_values(&facets.items[i].gccs, AXIS_GCC);
        sort_values(&facets.items[i].cudas, AXIS_CUDA);
        sort_values(&facets.items[i].targets, AXIS_GENCODE);
    }
    return facets;
}

const run_cell *facet_cell(const facet *f, const char *gcc, const char *cuda, const char *target_id)
{
    SCOPED_ARENA(scratch);
    return map_get(f->cells, place(scratch, gcc, cuda, target_id));
}
