#include "site/data.h"

#include "site/squares.h"

static json_t *axis_data(const table *t, size_t axis)
{
    SCOPED_ARENA(a);
    const text_list *values = &t->values[axis];
    text_list labels = {0};
    text_list briefs = {0};
    for (size_t i = 0; i < values->count; i++) {
        const char *value = values->items[i];
        text_list_add(a, &labels, table_label(a, t->axes.items[axis], value));
        text_list_add(a, &briefs, axis == AXIS_GENCODE ? squares_brief(a, value) : value);
    }
    return json_pack("{so so so so}", "name", document_string(t->axes.items[axis]), "values",
                     document_strings(values), "labels", document_strings(&labels), "briefs",
                     document_strings(&briefs));
}

json_t *data_grid(const table *t)
{
    json_t *axes = json_array();
    for (size_t axis = 0; axis < t->axes.count; axis++) {
        json_array_append_new(axes, axis_data(t, axis));
    }
    json_t *ranks = json_array();
    for (const entry *e = t->items; e < t->items + t->count; e++) {
        for (size_t axis = 0; axis < t->axes.count; axis++) {
            json_array_append_new(ranks, json_integer((json_int_t)e->ranks[axis]));
        }
    }
    return json_pack("{so so}", "axes", axes, "ranks", ranks);
}

/* Those members that say something. A new reference. */
static json_t *excerpt(const json_t *object, const char *const *keys)
{
    json_t *kept = json_object();
    for (; *keys; keys++) {
        json_t *value = json_object_get(object, *keys);
        if (value && !json_is_null(value) && !json_is_false(value) &&
            !(json_is_array(value) && json_array_size(value) == 0)) {
            json_object_set(kept, *keys, value);
        }
    }
    return kept;
}

/* Many cells share a value, so the page has each one once. Takes the reference to `value`. */
typedef struct {
    json_t *values, *positions, *chosen;
} column;

static column column_new(arena *a)
{
    return (column){json_array(), document_own(a, json_object()), json_array()};
}

static void column_add(column *c, json_t *value)
{
    SCOPED_ARENA(a);
    size_t at = document_position(c->positions, document_dump(a, document_own(a, value)));
    if (at == json_array_size(c->values)) {
        json_array_append(c->values, value);
    }
    json_array_append_new(c->chosen, json_integer((json_int_t)at));
}

static json_t *column_end(const column *c)
{
    return json_pack("{so so}", "values", c->values, "chosen", c->chosen);
}

json_t *data_run(const json_t *run, const table *t)
{
    SCOPED_ARENA(a);
    static const char *const outcome_keys[] = {"verdict", "cause", "stage", "required", NULL};
    column outcomes = column_new(a);
    column tools = column_new(a);
    json_t *findings = json_array();
    const json_t *regressed = squares_regressed(a, run);
    for (const entry *e = t->items; e < t->items + t->count; e++) {
        json_t *brief = excerpt(e->cell, outcome_keys);
        if (json_object_get(regressed, document_text(e->cell, "id"))) {
            json_object_set_new(brief, "regressed", json_true());
        }
        column_add(&outcomes, brief);
        column_add(&tools, json_incref(json_object_get(e->cell, "resolved")));
        const json_t *finding = json_object_get(e->cell, "finding");
        json_array_append_new(
            findings, json_integer(json_is_integer(finding) ? json_integer_value(finding) + 1 : 0));
    }
    json_t *titles = json_object();
    const json_t *all = json_object_get(run, "findings");
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_object_set(titles, document_text(json_array_get(all, i), "cause"),
                        json_object_get(json_array_get(all, i), "title"));
    }
    return json_pack("{sO so so so so so}", "run", json_object_get(run, "run"), "grid",
                     data_grid(t), "outcomes", column_end(&outcomes), "tools", column_end(&tools),
                     "findings", findings, "titles", titles);
}

json_t *data_details(arena *a, const json_t *run)
{
    static const char *const cell_keys[] = {
        "basis", "reused_from", "evidence", "advice",    "log",          "line",  "also",
        "notes", "artifacts",   "build",    "first_bad", "nearest_pass", "flaky", NULL};
    static const char *const build_keys[] = {"id", "targets", "wall_s", "cpu_s", "peak_kb", NULL};
    json_t *cells = json_object();
    const json_t *all = json_object_get(run, "cells");
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *row = json_array_get(all, i);
        json_object_set_new(cells, document_text(row, "id"), excerpt(row, cell_keys));
    }
    json_t *builds = json_array();
    all = json_object_get(run, "builds");
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_array_append_new(builds, excerpt(json_array_get(all, i), build_keys));
    }
    return document_own(a, json_pack("{so so}", "cells", cells, "builds", builds));
}
