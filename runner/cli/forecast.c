#include "cli/forecast.h"

#include "base/file.h"
#include "base/machine.h"
#include "build/inputs.h"
#include "build/sandbox.h"
#include "cli/tools_here.h"
#include "store/verdicts.h"
#include "toolchain/probe.h"

enum {
    MOST_CELLS = 20000
};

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
static double expected_time(const forecast *out, const grid *g, const past *before, long cores)
{
    double known_s = 0;
    double total_s = 0;
    size_t known = 0;
    size_t unknown = 0;
    for (size_t i = 0; i < g->count; i++) {
        double cpu_s = before ? before[i].cpu_s : 0;
        known_s += cpu_s;
        known += cpu_s > 0;
        total_s += out->cells[i].build ? cpu_s : 0;
        unknown += out->cells[i].build && cpu_s == 0;
    }
    if (unknown > 0 && known == 0) {
        return -1;
    }
    return (total_s + (known ? known_s / (double)known * (double)unknown : 0)) / (double)cores;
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
    *out = (forecast){.expected_s = -1};
    size_t selected = 0;
    for (size_t i = 0; i < g->count; i++) {
        selected += g->items[i].selected;
    }
    if (selected > MOST_CELLS) {
        return true;
    }
    out->cells = arena_alloc(a, g->count, sizeof *out->cells);
    forecaster f = {.out = out};
    plan_setup setup = {.matrix = &file->matrix,
                        .grid = g,
                        .retry_failed = asked->retry_failed,
                        .decide = decide,
                        .context = &f};
    if (path_exists(path_join(a, asked->state, "results.db")) &&
        !look_back(&setup, &f, asked, file, err)) {
        return false;
    }
    walk(out, a, plan_new(a, &setup));
    out->expected_s =
        expected_time(out, g, setup.past, asked->jobs ? asked->jobs : machine_measure().cores);
    return true;
}
