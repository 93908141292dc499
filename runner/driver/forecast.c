#include "driver/forecast.h"

#include <stdint.h>
#include <string.h>

#include "base/file.h"
#include "base/machine.h"
#include "job/inputs.h"
#include "job/sandbox_trial.h"
#include "plan/plan.h"
#include "store/verdicts.h"
#include "toolchain/probe.h"
#include "toolchain/toolchain.h"

/* The toolchains that this machine has now. Nothing is installed. */

static toolchain find_toolchain(text_list *missing, arena *a, const task *work)
{
    toolchain_request request = work->request;
    request.no_install = true;
    toolchain found;
    error why;
    if (!toolchain_provide(&found, a, &request, &why)) {
        found = (toolchain){.kind = request.kind,
                            .version = "0.0",
                            .python = "0.0",
                            .program = "",
                            .fingerprint = work->name};
        text_list_add_once(a, missing,
                           request.version ? text_format(a, "%s %s", request.kind, request.version)
                                           : "conda packages");
    }
    return found;
}

/* Answers the plan's tasks that ask for a toolchain. One that is not here is named in `missing`,
 * and stands in under a fingerprint that nothing was ever decided with. */
static void tools_here_provide(text_list *missing, arena *a, plan *p)
{
    for (task *work; (work = plan_next(p, TASK_PROVIDE));) {
        plan_finish(p, work, &(task_answer){.toolchain = find_toolchain(missing, a, work)});
    }
}

static toolset without_stand_ins(toolset tools)
{
    for (toolchain *tool = tools.all; tool < tools.all + COUNT_OF(tools.all); tool++) {
        tool->fingerprint = text_equal(tool->version, "0.0") ? NULL : tool->fingerprint;
    }
    return tools;
}

const toolset *tools_here(arena *a, const matrix *m, const grid *g)
{
    /* Nothing fails, is refused or is reused, so every cell comes to a build and none is decided.
     */
    plan *p = plan_new(a, &(plan_setup){.matrix = m, .grid = g});
    tools_here_provide(&(text_list){0}, a, p);
    for (task *work; (work = plan_next(p, TASK_PROBE));) {
        plan_finish(p, work, &(task_answer){0});
    }
    toolset *of_cell = arena_alloc(a, g->count, sizeof *of_cell);
    for (const task *work; (work = plan_next(p, TASK_BUILD));) {
        of_cell[work->cell] = without_stand_ins(*work->tools);
    }
    return of_cell;
}

task_answer tools_install(arena *a, const toolchain_request *request, bool *failed)
{
    toolchain found;
    error err;
    if (!toolchain_provide(&found, a, request, &err)) {
        fprintf(stderr, "cusweep: %s\n", err.text);
        *failed = true;
        result why = result_from_error(a, &err, CAUSE_TOOLCHAIN_UNAVAILABLE);
        return (task_answer){.failure = why};
    }
    printf("%s %s (%s): %s\n", found.kind, found.version, found.image ? found.image : found.origin,
           found.program ? found.program : found.root);
    fflush(stdout);
    return (task_answer){.toolchain = found};
}

static void ignore(void *context, const decision *made)
{
    (void)context;
    (void)made;
}

bool tools_install_for_matrix(const run_options *asked, const char *path, bool *failed, error *err)
{
    arena *a = asked->a;
    loaded file;
    if (!load_matrix(&file, asked, path, true, err)) {
        return false;
    }
    plan *p =
        plan_new(a, &(plan_setup){.matrix = &file.matrix, .grid = &file.grid, .decide = ignore});
    for (task *work; (work = plan_next(p, TASK_PROVIDE));) {
        const task_answer given = tools_install(a, &work->request, failed);
        plan_finish(p, work, &given);
    }
    return true;
}

typedef struct {
    forecast *out;
    standing *now;
} forecaster;

static bool recall(void *context, arena *a, decision *earlier)
{
    return store_recall(((forecaster *)context)->now, a, earlier);
}

static void decide(void *context, const decision *made)
{
    fate *f = &((forecaster *)context)->out->cells[made->cell];
    f->reused_from = made->reused_from;
    f->verdict = made->result.verdict;
}

static void walk(forecast *out, arena *a, plan *p)
{
    tools_here_provide(&out->missing, a, p);
    for (task *work; (work = plan_next(p, TASK_PROBE));) {
        SCOPED_ARENA(scratch);
        plan_finish(p, work,
                    &(task_answer){
                        .refusals = probe_toolchain(scratch, work->tools, &work->targets, NULL)});
    }
    for (const task *work; (work = plan_next(p, TASK_BUILD));) {
        out->cells[work->cell].build = ++out->builds;
    }
}

/* A cell that was never built is taken to cost what the others do. */
static void expect_time(forecast *out, const grid *g, const past *before, const run_options *asked)
{
    SCOPED_ARENA(a);
    double cores = (double)(asked->jobs ? asked->jobs : machine_measure().cores);
    double known_s = 0;
    size_t known = 0;
    for (size_t i = 0; before && i < g->count; i++) {
        known_s += before[i].cpu_s;
        known += before[i].cpu_s > 0;
    }
    if (out->builds > 0 && known == 0) {
        return;
    }
    double *cpu_s = arena_alloc(a, out->builds + 1, sizeof *cpu_s);
    for (size_t i = 0; known > 0 && i < g->count; i++) {
        cpu_s[out->cells[i].build] =
            before[i].cpu_s > 0 ? before[i].cpu_s : known_s / (double)known;
    }
    out->expected_s = 0;
    out->fitting += asked->budget_s > 0;
    for (size_t build = 1; build <= out->builds; build++) {
        out->expected_s += cpu_s[build] / cores;
        out->fitting += asked->budget_s > 0 && out->expected_s <= asked->budget_s;
    }
}

static void keep_to_sample(forecast *out, grid *g, const plan *p)
{
    for (size_t i = 0; i < g->count; i++) {
        bool left_out = g->items[i].selected && !out->cells[i].build && !plan_covers_with(p, i);
        out->left_out += left_out;
        g->items[i].selected &= !left_out;
    }
}

static bool look_back(plan_setup *setup, forecaster *f, const run_options *asked, loaded *file,
                      error *err)
{
    arena *a = asked->a;
    source pinned;
    store *s = store_open(a, asked->state, false, err);
    if (!s) {
        return false;
    }
    setup->past = store_recent(a, s, file->matrix.name, &file->grid).cells;
    error why;
    if (!load_source(&pinned, asked, &file->matrix, &why)) {
        fprintf(stderr, "cusweep: warning: what can be reused is not known: %s\n", why.text);
        return true;
    }
    setup->inputs =
        inputs_common(a, &pinned, &file->matrix.build, !asked->no_sandbox && sandbox_find(a, &why));
    f->now = standing_new(a, s, &pinned);
    setup->recall = asked->isolate || asked->rebuild ? NULL : recall;
    return true;
}

bool forecast_make(forecast *out, const run_options *asked, loaded *file, error *err)
{
    arena *a = asked->a;
    const grid *g = &file->grid;
    *out = (forecast){.expected_s = -1, .fitting = -1};
    size_t selected = 0;
    for (size_t i = 0; i < g->count; i++) {
        selected += g->items[i].selected;
    }
    if (selected > MOST_FORESEEN_CELLS) {
        return load_may_choose(asked, g, err);
    }
    out->cells = arena_alloc(a, g->count, sizeof *out->cells);
    forecaster f = {.out = out};
    plan_setup setup = {.matrix = &file->matrix,
                        .grid = g,
                        .retry_failed = asked->retry_failed,
                        .budgeted = asked->budget_s > 0,
                        .sampled = asked->sampled,
                        .decide = decide,
                        .context = &f};
    if (path_exists(path_join(a, asked->state, "results.db")) &&
        !look_back(&setup, &f, asked, file, err)) {
        return false;
    }
    plan *p = plan_new(a, &setup);
    walk(out, a, p);
    expect_time(out, g, setup.past, asked);
    if (asked->sampled) {
        keep_to_sample(out, &file->grid, p);
    }
    return true;
}
