/* The documents of `--format json`, of results.json and of `notify`. */
#include "history/history.h"
#include "report/report.h"

static const char *const change_keys[CHANGE_KINDS] = {NULL,     "regressed", "fixed", "changed",
                                                      "errors", "recovered", "added", "gone",
                                                      "flaky",  "heavier"};

static json_t *ids_of(const cell_refs *cells)
{
    SCOPED_ARENA(a);
    const text_list ids = cell_ids(a, cells);
    return document_strings(&ids);
}

static json_t *cell_json(const run_cell *c)
{
    SCOPED_ARENA(a);
    run_cell shown = *c;
    shown.axes = cell_written_axes(a, &c->axes);
    json_t *object = record_pick(
        &shown, run_cell_fields,
        "id axes resolved verdict cause basis stage reused_from selected "
        "evidence advice log line also notes artifacts files fingerprints "
        "kept file file_line decided_at first_bad build flaky nearest_pass varies_with");
    json_object_update_new(object,
                           json_pack("{so? sb so?}", "built_with",
                                     c->build ? document_strings(&c->build->targets) : NULL,
                                     "required", cell_is_required(c), "finding",
                                     c->finding ? json_integer((json_int_t)c->finding - 1) : NULL));
    if (c->cause_in_log) {
        document_set_text(object, "cause_in_log", cause_id(c->cause_in_log));
    }
    return object;
}

static json_t *findings_json(const finding_list *all)
{
    json_t *list = json_array();
    EACH(f, all) {
        json_t *object =
            json_pack("{ss so* so}", "title", finding_title(f), "extent",
                      f->extent ? document_string(f->extent) : NULL, "cells", ids_of(&f->cells));
        json_object_update_new(
            object,
            record_pick(
                f->first, run_cell_fields,
                "verdict cause evidence advice log line file file_line nearest_pass notes"));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *summary_json(const summary *all)
{
    json_t *counts = json_object();
    for (verdict v = 0; v < VERDICT_COUNT; v++) {
        json_object_set_new(counts, verdict_name(v), json_integer((json_int_t)all->counts[v]));
    }
    return json_pack("{si ss sI so}", "status", (int)all->status, "text", all->text, "required",
                     (json_int_t)all->required, "counts", counts);
}

static json_t *effort_json(const effort *spent)
{
    static const field fields[] = {
        FIELD(effort, reused_cpu_s, DOUBLE), FIELD_STRUCT(effort, own, INLINE, usage_fields),
        FIELD(effort, builds, LONG),         FIELD(effort, reused, LONG),
        FIELD(effort, probed, LONG),         FIELD(effort, grouped, LONG),
        FIELD(effort, groups, LONG),         {0}};
    json_t *object = record_to_json(spent, fields);
    json_object_del(object, "peak_kb");
    json_object_del(object, "largest_kb");
    return object;
}

static json_t *side_json(const run_record *run)
{
    return run ? record_pick(run, run_fields, "run source started_at") : json_null();
}

static json_t *changes_json(const run_record *run)
{
    const comparison *with = &run->changes;
    json_t *object = json_pack("{so so}", "old", side_json(with->old), "new", side_json(run));
    for (change_kind kind = CHANGE_REGRESSED; kind < CHANGE_KINDS; kind++) {
        json_object_set_new(object, change_keys[kind], ids_of(&with->cells[kind]));
    }
    json_t *moved = json_object();
    EACH(c, &run->cells) {
        if (c->change || c->heavier.count > 0) {
            json_t *was = c->compared ? record_value(c, run_cell_fields, "was") : json_null();
            json_object_del(was, "kernels");
            json_object_set_new(
                moved, c->id,
                json_pack("{so so so*}", "old", was, "new",
                          record_pick(c, run_cell_fields, "verdict cause first_bad"), "heavier",
                          c->heavier.count > 0 ? record_value(c, run_cell_fields, "heavier")
                                               : NULL));
        }
    }
    json_object_update_new(object,
                           json_pack("{so so ss}", "cells", moved, "differences",
                                     document_strings(&with->differences), "text", with->text));
    return object;
}

json_t *report_document(arena *a, const run_record *run)
{
    json_t *cells = json_array();
    EACH(c, &run->cells) {
        json_array_append_new(cells, cell_json(c));
    }
    json_t *builds = json_array();
    EACH(build, &run->builds) {
        json_array_append_new(builds, record_to_json(build, run_build_fields));
    }
    run_record shown = *run;
    shown.axes = run_written_axes(a, run);
    json_t *whole = record_pick(&shown, run_fields,
                                "run name source axes isolated version started_at finished_at "
                                "wall_s purpose imported branch tags coverage");
    json_object_update_new(whole, json_pack("{so so so so so s{so} so?}", "cells", cells, "builds",
                                            builds, "summary", summary_json(&run->summary),
                                            "effort", effort_json(&run->effort), "findings",
                                            findings_json(&run->findings), "support", "sentences",
                                            document_strings(&run->support), "changes",
                                            run->changes.old ? changes_json(run) : NULL));
    if (run->against.url) {
        json_object_set_new(whole, "against", record_value(run, run_fields, "against"));
        static const change_kind kinds[] = {CHANGE_REGRESSED, CHANGE_FIXED, CHANGE_ADDED,
                                            CHANGE_HEAVIER};
        for (size_t i = 0; i < COUNT_OF(kinds); i++) {
            json_object_set_new(whole, change_keys[kinds[i]],
                                ids_of(&run->changes.cells[kinds[i]]));
        }
    }
    return document_own(a, whole);
}

json_t *report_diff(arena *a, const run_record *run)
{
    const finding_list news = history_news(a, run);
    json_t *diff = document_own(a, record_pick(run, run_fields, "name"));
    json_object_update_new(diff, changes_json(run));
    json_object_update_new(diff, json_pack("{so so}", "findings", findings_json(&news), "summary",
                                           summary_json(&run->summary)));
    return diff;
}

void report_json(FILE *to, const run_record *run)
{
    SCOPED_ARENA(a);
    document_print(to, report_document(a, run));
}
