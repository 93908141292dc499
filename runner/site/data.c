#include "site/data.h"

#include "model/target.h"
#include "site/pages.h"
#include "toolchain/torch.h"

static json_t *spellings_of(arena *a, const text_list *targets)
{
    json_t *all = json_object();
    EACH(id, targets) {
        json_t *own = json_object();
        for (const char *const *name = target_spellings; *name; name++) {
            document_set_text(own, *name, target_spelling(a, *id, *name));
        }
        document_set_text(own, "torch", torch_arch_list(a, *id));
        json_object_set_new(all, *id, own);
    }
    return all;
}

static bool has_wheel(const run_cell *c)
{
    bool any = false;
    EACH(file, &c->result.kept) {
        any |= text_ends(file->path, ".whl");
    }
    return any;
}

static json_t *flag(bool set)
{
    return set ? json_true() : NULL;
}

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

/* Those fields that say something. A new reference. */
static json_t *excerpt(const void *record, const field *fields, const char *keys)
{
    json_t *kept = record_pick(record, fields, keys);
    for (void *at = json_object_iter(kept), *next; at; at = next) {
        const json_t *value = json_object_iter_value(at);
        next = json_object_iter_next(kept, at);
        if (json_is_null(value) || json_is_false(value) ||
            (json_is_array(value) && json_array_size(value) == 0)) {
            json_object_del(kept, json_object_iter_key(at));
        }
    }
    return kept;
}

/* Many cells share a value, so the page has each one once. Takes the reference to `value`. */
typedef struct {
    json_t *values, *chosen;
    text_map *positions;
} column;

static column column_new(arena *a)
{
    return (column){json_array(), json_array(), map_new(a)};
}

static void column_add(column *c, json_t *value)
{
    SCOPED_ARENA(a);
    size_t at = map_position(c->positions, document_dump(a, document_own(a, value)));
    if (at == json_array_size(c->values)) {
        json_array_append(c->values, value);
    }
    json_array_append_new(c->chosen, json_integer((json_int_t)at));
}

static json_t *column_end(const column *c)
{
    return json_pack("{so so}", "values", c->values, "chosen", c->chosen);
}

json_t *data_run(const run_record *run, const table *t)
{
    SCOPED_ARENA(a);
    column outcomes = column_new(a);
    column tools = column_new(a);
    json_t *numbers = json_array();
    EACH(e, t) {
        json_t *brief = excerpt(e->cell, run_cell_fields, "verdict cause stage");
        json_object_update_new(
            brief, json_pack("{so* so* so* so*}", "required", flag(cell_is_required(e->cell)),
                             "regressed", flag(e->cell->change == CHANGE_REGRESSED), "heavier",
                             flag(e->cell->heavier.count > 0), "wheel", flag(has_wheel(e->cell))));
        column_add(&outcomes, brief);
        column_add(&tools, record_value(e->cell, run_cell_fields, "resolved"));
        json_array_append_new(numbers, json_integer((json_int_t)e->cell->finding));
    }
    json_t *titles = json_object();
    EACH(f, &run->findings) {
        document_set_text(titles, cause_id(f->first->result.cause), finding_title(f));
    }
    return json_pack("{sI so so so so so so so}", "run", (json_int_t)run->number, "grid",
                     data_grid(t), "outcomes", column_end(&outcomes), "tools", column_end(&tools),
                     "findings", numbers, "titles", titles, "guide",
                     record_value(run, run_fields, "guide"), "spellings",
                     spellings_of(a, &t->values[AXIS_GENCODE]));
}

json_t *data_details(arena *a, const run_record *run)
{
    json_t *cells = json_object();
    EACH(c, &run->cells) {
        json_object_set_new(cells, c->id,
                            excerpt(c, run_cell_fields,
                                    "basis reused_from evidence advice log line also notes "
                                    "artifacts build first_bad nearest_pass flaky kept heavier"));
    }
    json_t *builds = json_array();
    EACH(build, &run->builds) {
        json_array_append_new(builds,
                              excerpt(build, run_build_fields, "id targets wall_s cpu_s peak_kb"));
    }
    return document_own(a, json_pack("{so so}", "cells", cells, "builds", builds));
}
