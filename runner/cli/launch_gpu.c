#include "base/file.h"
#include "base/process.h"
#include "build/pack.h"
#include "bundle/bundle.h"
#include "cli/checked.h"
#include "cli/launch.h"
#include "gpu/round.h"
#include "store/checks.h"
#include "store/parts.h"

bool launch_gpu_prepare(const sweep *s, error *err)
{
    SCOPED_ARENA(a);
    if (!s->matrix->build.check_gpu) {
        return true;
    }
    const json_t *rows = store_unchecked_passes(a, s->store, s->source->tree, s->retry_failed, err);
    bool fine = rows && store_begin(s->store, err);
    for (size_t i = 0; fine && i < json_array_size(rows); i++) {
        SCOPED_ARENA(scratch);
        json_t *row = json_array_get(rows, i);
        const char *pack =
            pack_path(scratch, (long)document_number(row, "run"), document_text(row, "id"));
        fine = path_exists(path_join(scratch, s->state, pack)) ||
               store_never_reuse(s->store, row, err);
    }
    return store_end(s->store, fine, err);
}

static bool keep(void *context, const json_t *changed, error *err)
{
    const sweep *s = context;
    bool fine = store_begin(s->store, err);
    for (size_t i = 0; fine && i < json_array_size(changed); i++) {
        fine = store_save_check(s->store, s->run, json_array_get(changed, i), err);
    }
    if (!store_end(s->store, fine, err)) {
        return false;
    }
    checked_say(changed);
    return true;
}

static bool has_failed(const sweep *s, const json_t *cells)
{
    for (size_t i = 0; i < json_array_size(cells) && i < s->grid->count; i++) {
        if (verdict_breaks(verdict_parse(document_text(json_array_get(cells, i), "verdict")),
                           s->grid->items[i].need)) {
            return true;
        }
    }
    return false;
}

/* The run is unfinished meanwhile, so that the same command resumes it. */
static bool check_cells(const sweep *s, json_t *cells, error *err)
{
    double began = process_clock();
    const gpu_round round = {.s = s,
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

bool launch_gpu(const sweep *s, const invocation *asked, error *err)
{
    (void)asked;
    SCOPED_ARENA(a);
    if (!s->matrix->build.check_gpu) {
        return true;
    }
    json_t *cells = store_reuse_checks(s->store, s->run, s->retry_failed, err)
                        ? store_part_cells(a, s->store, s->run, err)
                        : NULL;
    if (!cells || bundle_find_packs(cells, s->state) == 0 ||
        (s->fail_fast && has_failed(s, cells))) {
        return cells;
    }
    return check_cells(s, cells, err);
}
