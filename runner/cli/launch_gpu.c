#include "base/file.h"
#include "build/pack.h"
#include "cli/checked.h"
#include "cli/launch.h"
#include "gpu/round.h"
#include "store/checks.h"

bool launch_gpu_prepare(const sweep *s, error *err)
{
    SCOPED_ARENA(a);
    if (!s->matrix->build.check_gpu) {
        return true;
    }
    run_cells passes = {0};
    bool fine =
        store_unchecked_passes(&passes, a, s->store, s->source->tree, s->retry_failed, err) &&
        store_begin(s->store, err);
    EACH(c, &passes) {
        fine = fine && (path_exists(path_join(a, s->state, pack_path(a, c->run, c->id))) ||
                        store_never_reuse(s->store, c, err));
    }
    return store_end(s->store, fine, err);
}

static bool keep(void *context, const cell_refs *changed, error *err)
{
    const sweep *s = context;
    bool fine = store_begin(s->store, err);
    EACH(c, changed) {
        fine = fine && store_save_check(s->store, *c, err);
    }
    if (!store_end(s->store, fine, err)) {
        return false;
    }
    checked_say(changed);
    return true;
}

static bool has_failed(const run_cells *cells)
{
    bool failed = false;
    EACH(c, cells) {
        failed |= verdict_breaks(c->result.verdict, c->need);
    }
    return failed;
}

/* The run is unfinished meanwhile, so that the same command resumes it. */
static bool check_cells(const sweep *s, arena *a, run_cells *cells, error *err)
{
    double began = process_clock();
    const gpu_round round = {.s = s,
                             .a = a,
                             .cells = cells,
                             .timeout_s = s->matrix->build.timeout_s,
                             .keep = keep,
                             .context = (void *)s};
    if (!store_leave_run(s->store, s->run, 0, false, err)) {
        return false;
    }
    if (gpu_round_run(&round, err)) {
        return store_leave_run(s->store, s->run, process_clock() - began, true, err);
    }
    if (err->status > STATUS_SIGNAL) {
        error_describe(err, err->status, "stopped; the same command resumes run %ld", s->run);
    }
    return false;
}

bool launch_gpu(const sweep *s, error *err)
{
    SCOPED_ARENA(a);
    if (!s->matrix->build.check_gpu) {
        return true;
    }
    run_record *run = store_reuse_checks(s->store, s->run, s->retry_failed, err)
                          ? store_read_run(a, s->store, s->run, NULL, err)
                          : NULL;
    if (!run || bundle_find_packs(&run->cells, a, s->state) == 0 ||
        (s->fail_fast && has_failed(&run->cells))) {
        return run;
    }
    return check_cells(s, a, &run->cells, err);
}
