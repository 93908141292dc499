#include "plan/gate.h"
#include "base/document.h"
#include "base/file.h"
#include "cli/hunt.h"
#include "cli/load.h"
#include "cli/news.h"
#include "cli/state.h"
#include "cli/tools_here.h"
#include "report/escape.h"
#include "store/verdicts.h"

typedef struct {
    const char *id;
    ruling ruling;
    const char *command; /* that settles it; NULL where it does not block */
} gate_entry;

typedef struct {
    arena *a;
    const invocation *asked;
    loaded file;
    source pinned;
    const text_map *evidence;
    standing *now;
    const text_map *earlier; /* that of --against */
    struct {
        gate_entry *items;
        size_t count;
    } cells;
    text_list blocked;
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
    bool alone = option_text(g->asked, OPTION_ISOLATE) || (refuted && r->row && r->row->isolated);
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

static void rule_cell(gatekeeper *g, const cell *c, const demand *wanted)
{
    const char *against = option_text(g->asked, OPTION_AGAINST);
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

static void rule_cells(gatekeeper *g)
{
    arena *a = g->a;
    const matrix *m = &g->file.matrix;
    const grid *all = &g->file.grid;
    const char *reached = option_text(g->asked, OPTION_STAGE);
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
    EACH(id, &g->earlier->keys) {
        if (gate_verdict(rows_of(g->earlier, *id), unpinned.name) != VERDICT_PENDING) {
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
    size_t required = g->cells.count;
    size_t blocked = g->blocked.count;
    const char *noun = required == 1 ? "cell" : "cells";
    return required == 0 ? "No answer: no cell is required."
           : blocked > 0
               ? text_format(g->a, "Blocked by %zu of %zu required %s.", blocked, required, noun)
               : text_format(g->a, "Passes: there is evidence for %zu of %zu required %s.",
                             required, required, noun);
}

static json_t *entries_json(const gatekeeper *g)
{
    json_t *list = json_array();
    EACH(e, &g->cells) {
        const ruling *r = &e->ruling;
        json_array_append_new(list, json_pack("{ss ss so so? so}", "id", e->id, "state",
                                              block_name(r->why), "text", document_string(r->text),
                                              "run", r->row ? json_integer(r->row->cell.run) : NULL,
                                              "command", document_string(e->command)));
    }
    return list;
}

static void print_ruling(const gatekeeper *g)
{
    arena *a = g->a;
    const source *at = &g->pinned;
    if (option_wants_json(g->asked)) {
        document_print(
            stdout,
            document_own(a, json_pack("{so so ss? ss sb si ss so so}", "name",
                                      document_string(g->file.matrix.name), "ref",
                                      document_string(at->ref), "commit", at->commit, "tree",
                                      at->tree, "passes", g->code == STATUS_OK, "status",
                                      (int)g->code, "text", conclusion(g), "blocked",
                                      document_strings(&g->blocked), "cells", entries_json(g))));
        return;
    }
    puts(escape_line(a, text_format(a, "%s: %s at %.10s", g->file.matrix.name, at->ref,
                                    at->commit ? at->commit : at->tree)));
    EACH(e, &g->cells) {
        if (e->command) {
            printf("%s %s: %s\n    %s\n", block_name(e->ruling.why), e->id, e->ruling.text,
                   e->command);
        }
    }
    if (g->blocked.count > 1 && g->code == STATUS_NO_ANSWER) {
        printf("To sweep all cells at once: %s\n",
               run_line(g, NULL, option_text(g->asked, OPTION_ISOLATE) ? " --isolate" : ""));
    }
    puts(conclusion(g));
}

static status gate(const invocation *asked, error *err)
{
    arena *a = asked->a;
    gatekeeper g = {.a = a, .asked = asked, .earlier = map_new(a)};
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
    g.code = g.cells.count == 0 ? STATUS_NO_ANSWER : g.code;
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
