#include "driver/bisect.h"
#include "cli/cli.h"
#include "driver/launch.h"
#include "report/escape.h"
#include "site/site.h"

static const cell *find_cell(arena *a, const loaded *file, const char *id, error *err)
{
    text_list ids = {0};
    for (size_t i = 0; i < file->grid.count; i++) {
        if (text_equal(file->grid.items[i].id, id)) {
            return &file->grid.items[i];
        }
        text_list_add(a, &ids, file->grid.items[i].id);
    }
    const char *near = options_suggestion(a, id, &ids);
    error_describe(err, STATUS_USAGE, "%s has no cell \"%s\"%s", file->matrix.name, id,
                   *near ? near : "; `cusweep plan` lists them");
    return NULL;
}

static bool pin_ends(source *good, source *bad, const invocation *asked, const matrix *m,
                     error *err)
{
    /* Each commit may have a recipe of its own. */
    matrix late = *m;
    matrix early = *m;
    return load_source(bad, &asked->options, &late, err) &&
           (bad->commit ||
            error_set(err, STATUS_USAGE, "%s is a plain folder, so it has no commits to search",
                      bad->url)) &&
           load_source_at(good, &asked->options, &early, option_text(asked, OPTION_GOOD), err);
}

static json_t *steps_json(const bisect_result *found)
{
    json_t *steps = json_array();
    EACH(step, &found->steps) {
        const run_cell unbuilt = {.result.verdict = VERDICT_ERROR};
        json_t *object = json_pack("{ss}", "commit", step->commit);
        json_object_update_new(object,
                               record_pick(step->cell ? step->cell : &unbuilt, run_cell_fields,
                                           "verdict cause run reused_from"));
        if (!step->cell) {
            json_object_set_new(object, "run", json_null());
        }
        json_array_append_new(steps, object);
    }
    return steps;
}

static void print_answer(const invocation *asked, const cell *c, const bisect_result *found)
{
    arena *a = asked->a;
    const source *guilty = &found->guilty;
    if (option_wants_json(asked)) {
        document_print(
            stdout, document_own(a, json_pack("{ss? so ss so so}", "commit", guilty->commit,
                                              "subject", document_string(guilty->subject), "cell",
                                              c->id, "suspects", document_strings(&found->suspects),
                                              "steps", steps_json(found))));
    } else if (guilty->commit) {
        printf("%s is the first commit that breaks %s\n    %s\n", guilty->commit, c->id,
               escape_line(a, guilty->subject));
    } else if (found->suspects.count > 0) {
        puts(text_list_join(a, &found->suspects, "\n"));
    }
    fflush(stdout);
}

/* The page shows it beside the cell. */
static bool keep_answer(const sweep *s, const cell *c, const source *bad, const source *guilty,
                        error *err)
{
    error none;
    if (!store_note_culprit(s->store, s->matrix->name, c->id, bad->commit, guilty, err)) {
        return false;
    }
    return !store_latest_run(s->store, NULL, &none) || site_renew(s->store, NULL, s->state, err);
}

static status bisect(const invocation *asked, error *err)
{
    if (!option_text(asked, OPTION_GOOD)) {
        error_describe(err, STATUS_USAGE,
                       "bisect needs --good REF, a commit at which the cell passes");
        return err->status;
    }
    loaded file;
    sweep s;
    source good;
    source bad;
    bisect_result found;
    const cell *c = load_matrix(&file, &asked->options, asked->operands.items[0], true, err)
                        ? find_cell(asked->a, &file, asked->operands.items[1], err)
                        : NULL;
    if (!c || !state_claim(&asked->options, err) ||
        !launch_prepare(&s, &asked->options, &file, err) ||
        !pin_ends(&good, &bad, asked, &file.matrix, err) ||
        !bisect_search(&found, &asked->options, &s, c, &good, &bad, err)) {
        return err->status;
    }
    print_answer(asked, c, &found);
    if (!found.guilty.commit) {
        error_describe(err, STATUS_NO_ANSWER, "%s", found.why_not);
        return err->status;
    }
    return keep_answer(&s, c, &bad, &found.guilty, err) ? STATUS_OK : STATUS_NO_ANSWER;
}

const command bisect_command = {
    .name = "bisect",
    .operands = "MATRIX CELL",
    .summary = "find the first commit that breaks a cell",
    .details =
        "Searches between --good and --ref, by default the matrix file's ref. It follows merges,\n"
        "uses stored verdicts, and skips commits that cannot be decided.",
    .examples = "  cusweep bisect nightly.yaml gcc13-cuda12.9-sm_70 --good v1.1.0\n"
                "  cusweep bisect nightly.yaml gcc13-cuda12.9-sm_70 --good main~40 --format json\n",
    .fewest = 2,
    .most = 2,
    .options = TAKES(GOOD) | TAKES(REF) | TAKES(JOBS) | TAKES(ISOLATE) | TAKES(REBUILD) |
               TAKES(WAIT) | TAKES(EXECUTOR) | TAKES(NO_SANDBOX) | TAKES(REQUIRE_SANDBOX) |
               TAKES(FORMAT),
    .helps = {[OPTION_REF] = "a branch, tag or commit at which it is broken (default: source.ref)"},
    .run = bisect,
};
