#include "cli/launch.h"

#include <signal.h>

#include "cli/progress.h"
#include "repro/kept.h"
#include "toolchain/shelf.h"

bool launch_prepare(sweep *out, const invocation *asked, const loaded *file, error *err)
{
    *out = (sweep){.matrix = &file->matrix,
                   .grid = &file->grid,
                   .state = option_state(asked),
                   .rebuild = option_text(asked, OPTION_REBUILD),
                   .retry_failed = option_text(asked, OPTION_RETRY_FAILED),
                   .fail_fast = option_text(asked, OPTION_FAIL_FAST),
                   .isolate = option_text(asked, OPTION_ISOLATE)};
    out->store = store_open(asked->a, out->state, true, err);
    shelf_hold(asked->a);
    /* A reader that goes away must not end the sweep. */
    signal(SIGPIPE, SIG_IGN);
    return out->store && launch_sandbox(out, asked, err) && launch_executor(out, asked, err);
}

bool launch_sweep(sweep *s, const invocation *asked, run_purpose purpose, error *err)
{
    run_start start = {0};
    if (!store_start_run(&start, asked->a, s->store,
                         &(run_subject){s->matrix, s->grid, s->source, s->isolate, purpose}, err)) {
        return false;
    }
    s->run = start.number;
    s->open = start.open;
    const kept_run kept = kept_of(s->source, s->matrix, s->sandbox);
    if (!kept_write(&kept, s->state, s->run, err) || !launch_gpu_prepare(s, err)) {
        return false;
    }
    if (purpose == RUN_BISECT) {
        s->watcher = NULL;
        return sweep_run(s, err) && launch_gpu(s, asked, err);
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
    return finished && launch_gpu(s, asked, err);
}
