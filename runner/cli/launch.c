#include "cli/launch.h"

#include <signal.h>
#include <string.h>

#include "build/inputs.h"
#include "cli/progress.h"
#include "cli/tools_here.h"
#include "repro/kept.h"
#include "source/lineage.h"
#include "store/project.h"
#include "store/standing.h"
#include "toolchain/shelf.h"

bool launch_prepare(sweep *out, const run_options *asked, loaded *file, error *err)
{
    *out = (sweep){.matrix = &file->matrix,
                   .grid = &file->grid,
                   .state = asked->state,
                   .rebuild = asked->rebuild,
                   .retry_failed = asked->retry_failed,
                   .fail_fast = asked->fail_fast,
                   .isolate = asked->isolate};
    out->store = store_open(asked->a, out->state, true, err);
    shelf_hold(asked->a);
    /* A reader that goes away must not end the sweep. */
    signal(SIGPIPE, SIG_IGN);
    return out->store && store_name_matrix(&file->matrix, asked->a, out->store, err) &&
           launch_sandbox(out, asked, err) && launch_executor(out, asked, err);
}

/* As in run_subject. */
static const char *branch_of(const sweep *s, const run_options *asked)
{
    static const char *const prefixes[] = {"refs/", "heads/", "tags/", "remotes/", "origin/"};
    const char *ref = s->source->ref;
    if ((s->source->kind == SOURCE_WORKTREE)) {
        return "working tree";
    }
    if (!asked->ref || !s->source->commit ||
        lineage_is_tip(s->source, s->matrix->url, s->matrix->ref)) {
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        ref += text_starts(ref, prefixes[i]) ? strlen(prefixes[i]) : 0;
    }
    return ref;
}

typedef struct {
    arena *a;
    const sweep *s;
    standing *now;
    const toolset *tools; /* of each cell; looked for only when there is a run to resume */
} resumption;

static bool verdict_stands(void *context, const run_cell *c)
{
    resumption *r = context;
    r->tools = r->tools ? r->tools : tools_here(r->a, r->s->matrix, r->s->grid);
    const toolset *now = &r->tools[c->position];
    for (const toolchain *tool = now->all; tool < now->all + COUNT_OF(now->all); tool++) {
        const char *then = pairs_get(&c->fingerprints, tool->kind);
        if (then && !text_equal(then, tool->fingerprint)) {
            return false;
        }
    }
    return !standing_change(r->now, c);
}

/* Where an interrupted run would mix verdicts of two machines or two demands, a new one begins, and
 * reuses what it may. */
static bool start_run(run_start *out, const sweep *s, const run_options *asked, run_purpose purpose,
                      error *err)
{
    SCOPED_ARENA(a);
    const run_subject subject = {
        .matrix = s->matrix,
        .grid = s->grid,
        .source = s->source,
        .isolate = s->isolate,
        .purpose = purpose,
        .branch = purpose == RUN_SWEEP ? branch_of(s, asked) : NULL,
        .conditions =
            text_format(a, "%s %d %d\n", inputs_common(a, s->source, &s->matrix->build, true),
                        s->rebuild, s->retry_failed),
        .stands = verdict_stands,
        .context = &(resumption){.a = a, .s = s, .now = standing_new(a, s->store, s->source)}};
    return store_start_run(out, asked->a, s->store, &subject, err);
}

bool launch_sweep(sweep *s, const run_options *asked, run_purpose purpose, error *err)
{
    run_start start = {0};
    if (!start_run(&start, s, asked, purpose, err)) {
        return false;
    }
    s->run = start.number;
    s->open = start.open;
    s->other_ref = asked->ref && branch_of(s, asked);
    const kept_run kept = kept_of(s->source, s->matrix, s->sandbox);
    if (!kept_write(&kept, s->state, s->run, err) || !launch_gpu_prepare(s, err)) {
        return false;
    }
    if (purpose == RUN_BISECT) {
        s->watcher = NULL;
        return sweep_run(s, err) && launch_gpu(s, err);
    }
    size_t open = 0;
    for (size_t i = 0; i < s->grid->count; i++) {
        open += start.open[i];
    }
    fprintf(stderr, "%s run %ld of %s: %zu %s to decide\n", start.resumed ? "resuming" : "starting",
            start.number, s->matrix->name, open, open == 1 ? "cell" : "cells");
    if (!launch_shard(s, asked, err)) {
        return false;
    }
    s->watcher = progress_begin(asked->a, s->grid, open, s->slots);
    bool finished = sweep_run(s, err);
    progress_end(s->watcher);
    s->watcher = NULL;
    return finished && launch_gpu(s, err);
}
