#include "driver/gate.h"

#include "base/file.h"
#include "driver/bisect.h"
#include "driver/forecast.h"
#include "driver/notify.h"

const char *gate_run_line(const gate_report *g, const char *ref, const char *more)
{
    arena *a = g->a;
    const char *state = g->asked->typed_state;
    ref = ref ? ref : g->asked->ref;
    return text_format(a, "cusweep run %s%s%s%s%s", text_quote(a, g->path),
                       ref ? text_format(a, " --ref %s", text_quote(a, ref)) : "", more,
                       ref && g->file.matrix.notify.command ? " --no-notify" : "",
                       state ? text_format(a, " --state %s", text_quote(a, state)) : "");
}

static const char *settling_line(const gate_report *g, const char *id, const ruling *r)
{
    bool refuted = block_status(r->why) == STATUS_FAILED;
    bool alone = g->asked->isolate || (refuted && r->row && r->row->isolated);
    const char *only = text_format(g->a, " --only %s", text_quote(g->a, id));
    if (r->why == BLOCK_EARLIER) {
        return gate_run_line(g, g->asked->against, only);
    }
    return gate_run_line(g, NULL,
                         text_format(g->a, "%s%s", only,
                                     alone     ? " --isolate"
                                     : refuted ? " --retry-failed"
                                               : ""));
}

static void note(gate_report *g, const char *id, ruling r)
{
    LIST_ADD(g->a, &g->cells,
             (gate_entry){id, r, r.why == BLOCK_NONE ? NULL : settling_line(g, id, &r)});
    if (r.why != BLOCK_NONE) {
        text_list_add(g->a, &g->blocked, id);
        g->code = g->code == STATUS_FAILED ? g->code : block_status(r.why);
    }
}

static const stored_verdicts *rows_of(const text_map *evidence, const char *id)
{
    static const stored_verdicts none;
    return map_has(evidence, id) ? map_get(evidence, id) : &none;
}

static void rule_cell(gate_report *g, const cell *c, const demand *wanted)
{
    const char *against = g->asked->against;
    verdict before = gate_verdict(rows_of(g->earlier, c->id), g->file.matrix.name);
    ruling r = gate_rule(g->a, rows_of(g->evidence, c->id), wanted);
    if (c->need == NEED_NAMED || (c->need == NEED_DEFAULT && r.why != BLOCK_UNSUPPORTED)) {
        note(g, c->id, r);
    } else if (before == VERDICT_PASS) {
        r.text = r.why == BLOCK_NONE ? r.text
                                     : text_format(g->a, "%s, and %s passed it", r.text, against);
        note(g, c->id, r);
    } else if (before == VERDICT_ERROR && r.why != BLOCK_NONE) {
        note(g, c->id,
             (ruling){BLOCK_EARLIER,
                      text_format(g->a, "it does not pass, and whether %s passed it is not known",
                                  against),
                      NULL});
    }
}

static const char *change_since(void *now, const run_cell *c)
{
    return standing_change(now, c);
}

static void rule_cells(gate_report *g)
{
    arena *a = g->a;
    const matrix *m = &g->file.matrix;
    const grid *all = &g->file.grid;
    const char *reached = g->asked->stage;
    const toolset *tools = tools_here(a, m, all);
    text_map *listed = map_new(a);
    for (size_t i = 0; i < all->count; i++) {
        const cell *c = &all->items[i];
        rule_cell(g, c,
                  &(demand){plan_recipe(a, m, all, c), &tools[i],
                            m->build.check_gpu && (!reached || text_equal(reached, "gpu")),
                            change_since, g->now});
        map_add(listed, c->id);
    }
    EACH(id, &g->earlier->keys) {
        if (!map_has(listed, *id) &&
            gate_verdict(rows_of(g->earlier, *id), m->name) == VERDICT_PASS) {
            note(g, *id,
                 (ruling){
                     BLOCK_GONE,
                     text_format(a, "%s passed it; put it back into the matrix", g->asked->against),
                     NULL});
        }
    }
}

static bool read_earlier(gate_report *g, store *s, matrix unpinned, error *err)
{
    const char *against = g->asked->against;
    source release;
    if (!load_source_at(&release, g->asked, &unpinned, against, err) ||
        (s && !(g->earlier = store_evidence(g->a, s, &release, err)))) {
        return false;
    }
    EACH(id, &g->earlier->keys) {
        if (gate_verdict(rows_of(g->earlier, *id), unpinned.name) != VERDICT_PENDING) {
            return true;
        }
    }
    return error_set(err, STATUS_NO_ANSWER,
                     "no run of %s is at %s, so what it passed is not known; first: %s",
                     unpinned.name, against, gate_run_line(g, against, ""));
}

static bool read_evidence(gate_report *g, error *err)
{
    const char *state = g->asked->state;
    const matrix unpinned = g->file.matrix;
    bool swept = path_exists(path_join(g->a, state, "results.db"));
    store *s = swept ? store_open(g->a, state, false, err) : NULL;
    if ((swept && !s) || !state_prepare(g->asked, err) ||
        !load_source(&g->pinned, g->asked, &g->file.matrix, err) ||
        (s && !(g->evidence = store_evidence(g->a, s, &g->pinned, err)))) {
        return false;
    }
    g->now = standing_new(g->a, s, &g->pinned);
    /* A release is often tagged after its run, which `gc` must then keep. */
    error why;
    if (s && !news_note_tags(s, unpinned.name, &g->pinned, &why)) {
        fprintf(stderr, "cusweep: warning: the tags were not noted: %s\n", why.text);
    }
    return !g->asked->against || read_earlier(g, s, unpinned, err);
}

bool gate_decide(gate_report *g, const run_options *asked, const char *path, error *err)
{
    *g = (gate_report){.a = asked->a, .asked = asked, .path = path, .earlier = map_new(asked->a)};
    if (!load_matrix(&g->file, asked, path, false, err)) {
        return false;
    }
    if (text_equal(asked->stage, "gpu") && !g->file.matrix.build.check_gpu) {
        return error_set(err, STATUS_USAGE, "--stage gpu needs check.gpu in %s", path);
    }
    if (!read_evidence(g, err)) {
        return false;
    }
    rule_cells(g);
    g->code = g->cells.count == 0 ? STATUS_NO_ANSWER : g->code;
    return true;
}
