#include "plan/gate.h"

#include "base/file.h"
#include "cli/hunt.h"
#include "cli/news.h"
#include "cli/state.h"
#include "cli/tools_here.h"
#include "report/escape.h"
#include "store/commits.h"
#include "store/verdicts.h"

typedef struct {
    arena *a;
    const invocation *asked;
    loaded file;
    source pinned;
    const json_t *evidence;
    standing *now;
    const json_t *earlier; /* that of --against; NULL without it */
    json_t *cells, *blocked;
    status code;
} gatekeeper;

/* `cusweep run` for the release or, with `ref`, for another. */
static const char *run_line(const gatekeeper *g, const char *ref, const char *more)
{
    arena *a = g->a;
    const char *state = option_text(g->asked, OPTION_STATE);
    ref = ref ? ref : option_text(g->asked, OPTION_REF);
    return text_format(a, "cusweep run %s%s%s%s%s", text_quote(a, g->asked->operands.items[0]),
                       ref ? text_format(a, " --ref %s", text_quote(a, ref)) : "", more,
                       ref && g->file.matrix.notify.command ? " --no-notify" : "",
                       state ? text_format(a, " --state %s", text_quote(a, state)) : "");
}

static const char *settling_line(const gatekeeper *g, const char *id, const ruling *r)
{
    bool refuted = block_status(r->why) == STATUS_FAILED;
    bool alone =
        option_text(g->asked, OPTION_ISOLATE) || (refuted && document_flag(r->row, "isolated"));
    const char *only = text_format(g->a, " --only %s", text_quote(g->a, id));
    if (r->why == BLOCK_EARLIER) {
        return run_line(g, option_text(g->asked, OPTION_AGAINST), only);
    }
    return run_line(g, NULL,
                    text_format(g->a, "%s%s", only,
                                alone     ? " --isolate"
                                : refuted ? " --retry-failed"
                                          : ""));
}

static void note(gatekeeper *g, const char *id, ruling r)
{
    json_t *entry = json_pack("{ss ss so sO?}", "id", id, "state", block_name(r.why), "text",
                              document_string(r.text), "run", json_object_get(r.row, "run"));
    document_set_text(entry, "command", r.why == BLOCK_NONE ? NULL : settling_line(g, id, &r));
    json_array_append_new(g->cells, entry);
    if (r.why != BLOCK_NONE) {
        json_array_append_new(g->blocked, json_string(id));
        g->code = g->code == STATUS_FAILED ? g->code : block_status(r.why);
    }
}

static void rule_cell(gatekeeper *g, const cell *c, const demand *wanted)
{
    const char *against = option_text(g->asked, OPTION_AGAINST);
    verdict before = gate_verdict(json_object_get(g->earlier, c->id), g->file.matrix.name);
    ruling r = gate_rule(g->a, json_object_get(g->evidence, c->id), wanted);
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

static const char *change_since(void *now, const json_t *row)
{
    return standing_change(now, row);
}

static void rule_cells(gatekeeper *g)
{
    arena *a = g->a;
    const matrix *m = &g->file.matrix;
    const grid *all = &g->file.grid;
    const char *stage = option_text(g->asked, OPTION_STAGE);
    const toolset *tools = tools_here(a, m, all);
    json_t *gone = document_own(a, json_copy((json_t *)g->earlier));
    for (size_t i = 0; i < all->count; i++) {
        const cell *c = &all->items[i];
        rule_cell(g, c,
                  &(demand){plan_recipe(a, m, all, c), &tools[i],
                            m->build.check_gpu && (!stage || text_equal(stage, "gpu")),
                            change_since, g->now});
        json_object_del(gone, c->id);
    }
    for (void *at = json_object_iter(gone); at; at = json_object_iter_next(gone, at)) {
        if (gate_verdict(json_object_iter_value(at), m->name) == VERDICT_PASS) {
            note(g, json_object_iter_key(at),
                 (ruling){BLOCK_GONE,
                          text_format(a, "%s passed it; put it back into the matrix",
                                      option_text(g->asked, OPTION_AGAINST)),
                          NULL});
        }
    }
}

static bool read_earlier(gatekeeper *g, store *s, matrix unpinned, error *err)
{
    const char *against = option_text(g->asked, OPTION_AGAINST);
    source release;
    if (!hunt_pin(&release, g->asked, &unpinned, against, err) ||
        (s && !(g->earlier = store_evidence(g->a, s, &release, err)))) {
        return false;
    }
    json_t *earlier = (json_t *)g->earlier;
    for (void *at = json_object_iter(earlier); at; at = json_object_iter_next(earlier, at)) {
        if (gate_verdict(json_object_iter_value(at), unpinned.name) != VERDICT_PENDING) {
            return true;
        }
    }
    return error_set(err, STATUS_NO_ANSWER,
                     "no run of %s is at %s, so what it passed is not known; first: %s",
                     unpinned.name, against, run_line(g, against, ""));
}

static bool read_evidence(gatekeeper *g, error *err)
{
    const char *state = option_state(g->asked);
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
    return !option_text(g->asked, OPTION_AGAINST) || read_earlier(g, s, unpinned, err);
}

static const char *conclusion(const gatekeeper *g)
{
    size_t required = json_array_size(g->cells);
    size_t blocked = json_array_size(g->blocked);
    const char *noun = required == 1 ? "cell" : "cells";
    return required == 0 ? "No answer: no cell is required."
           : blocked > 0
               ? text_format(g->a, "Blocked by %zu of %zu required %s.", blocked, required, noun)
               : text_format(g->a, "Passes: there is evidence for %zu of %zu required %s.",
                             required, required, noun);
}

static void print_ruling(const gatekeeper *g)
{
    arena *a = g->a;
    const source *at = &g->pinned;
    if (option_wants_json(g->asked)) {
        document_print(document_own(a, json_pack("{so so ss? ss sb si ss sO sO}", "name",
                                                 document_string(g->file.matrix.name), "ref",
                                                 document_string(at->ref), "commit", at->commit,
                                                 "tree", at->tree, "passes", g->code == STATUS_OK,
                                                 "status", (int)g->code, "text", conclusion(g),
                                                 "blocked", g->blocked, "cells", g->cells)));
        return;
    }
    puts(escape_line(a, text_format(a, "%s: %s at %.10s", g->file.matrix.name, at->ref,
                                    at->commit ? at->commit : at->tree)));
    for (size_t i = 0; i < json_array_size(g->cells); i++) {
        const json_t *entry = json_array_get(g->cells, i);
        if (document_text(entry, "command")) {
            printf("%s %s: %s\n    %s\n", document_text(entry, "state"), document_text(entry, "id"),
                   document_text(entry, "text"), document_text(entry, "command"));
        }
    }
    if (json_array_size(g->blocked) > 1 && g->code == STATUS_NO_ANSWER) {
        printf("To sweep all cells at once: %s\n",
               run_line(g, NULL, option_text(g->asked, OPTION_ISOLATE) ? " --isolate" : ""));
    }
    puts(conclusion(g));
}

static status gate(const invocation *asked, error *err)
{
    arena *a = asked->a;
    gatekeeper g = {.a = a,
                    .asked = asked,
                    .cells = document_own(a, json_array()),
                    .blocked = document_own(a, json_array())};
    if (!load_matrix(&g.file, asked, asked->operands.items[0], false, err)) {
        return err->status;
    }
    if (text_equal(option_text(asked, OPTION_STAGE), "gpu") && !g.file.matrix.build.check_gpu) {
        error_describe(err, STATUS_USAGE, "--stage gpu needs check.gpu in %s",
                       asked->operands.items[0]);
        return err->status;
    }
    if (!read_evidence(&g, err)) {
        return err->status;
    }
    rule_cells(&g);
    g.code = json_array_size(g.cells) == 0 ? STATUS_NO_ANSWER : g.code;
    print_ruling(&g);
    return g.code;
}

const command gate_command = {
    .name = "gate",
    .operands = "MATRIX",
    .summary = "check that stored evidence lets a release through",
    .details =
        "Passes only when every required cell has passed with exactly this source, recipe and\n"
        "toolchain, and nothing that its build read has changed since. Each cell that blocks is\n"
        "listed with the command that settles it. It builds and installs nothing.",
    .examples = "  cusweep gate release.yaml --ref v1.2.0\n"
                "  cusweep gate release.yaml --ref v1.2.0 --against v1.1.0\n",
    .fewest = 1,
    .most = 1,
    .options = TAKES(REF) | TAKES(ISOLATE) | TAKES(AGAINST) | TAKES(STAGE) | TAKES(FORMAT),
    .helps = {[OPTION_ISOLATE] = "put --isolate into the commands that it lists"},
    .run = gate,
};
