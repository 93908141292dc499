#include "driver/gate.h"
#include "cli/cli.h"
#include "report/escape.h"

static const char *conclusion(const gate_report *g)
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

static json_t *entries_json(const gate_report *g)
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

static void print_ruling(const gate_report *g, bool json)
{
    arena *a = g->a;
    const source *at = &g->pinned;
    if (json) {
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
               gate_run_line(g, NULL, g->asked->isolate ? " --isolate" : ""));
    }
    puts(conclusion(g));
}

static status gate(const invocation *asked, error *err)
{
    gate_report g;
    if (!gate_decide(&g, &asked->options, asked->operands.items[0], err)) {
        return err->status;
    }
    print_ruling(&g, option_wants_json(asked));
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
