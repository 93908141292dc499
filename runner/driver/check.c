#include "driver/check.h"

#include <unistd.h>

#include "base/file.h"
#include "base/masker.h"
#include "bundle/validate.h"
#include "driver/launch.h"
#include "gpu/round.h"
#include "job/pack.h"
#include "report/report.h"

/* How a sweep and `check` tell of GPU checks. */

enum {
    MOST_REASONS = 5
};

static const char *last_note(const result *r)
{
    return r->notes.count > 0 ? r->notes.items[r->notes.count - 1] : "";
}

/* A line for each of these cells that was run, and one for all that were not. */
static void checked_say(const cell_refs *cells)
{
    SCOPED_ARENA(a);
    text_list reasons = {0};
    size_t left = 0;
    EACH(c, cells) {
        const result *r = &(*c)->result;
        const char *why = cause_name(r->cause);
        if (r->stage == STAGE_GPU) {
            fprintf(stderr, "[gpu] %s %s%s%s  %s\n",
                    report_paint(a, terminal_of(stderr), r->verdict,
                                 text_format(a, "%-11s", verdict_name(r->verdict))),
                    (*c)->id, why ? "  " : "", why ? why : "", last_note(r));
            continue;
        }
        left++;
        if (reasons.count < MOST_REASONS) {
            text_list_add_once(a, &reasons, last_note(r));
        }
    }
    if (left > 0) {
        fprintf(stderr, "%zu %s " UNCHECKED_NOTE ":\n  %s\n", left,
                left == 1 ? "cell is" : "cells are", text_list_join(a, &reasons, "\n  "));
    }
}

/* Says what is about to run, and returns the cells that it is for. */
static cell_refs announce(arena *a, const bundle_content *content)
{
    cell_refs awaiting = {0};
    text_map *told = map_new(a);
    EACH(c, &content->run->cells) {
        SCOPED_ARENA(scratch);
        c->pack = cell_awaits_check(c) ? c->pack : NULL;
        if (!c->pack) {
            continue;
        }
        LIST_ADD(a, &awaiting, c);
        manifest about;
        error told_by_the_check;
        if (pack_open(&about, scratch, path_join(scratch, content->root, c->pack),
                      &told_by_the_check) &&
            map_add(told, about.order.build.check_gpu)) {
            json_t *script = document_own(
                scratch, document_string(masker_text(
                             scratch, NULL, text_trim(scratch, about.order.build.check_gpu))));
            bundle_clean(script);
            fprintf(stderr, "running the bundle's command: %s\n", json_string_value(script));
        }
    }
    return awaiting;
}

static bool say(void *context, const cell_refs *changed, error *err)
{
    (void)context;
    (void)err;
    checked_say(changed);
    return true;
}

bool check_bundle_cells(cell_refs *awaiting, bool *whole, const run_options *asked,
                        const bundle_content *content, const char *path, error *err)
{
    sweep s = {.state = content->root, .executor = executor_local(asked->a), .slots = 1};
    *awaiting = announce(asked->a, content);
    if (awaiting->count == 0) {
        return error_set(
            err, STATUS_NO_ANSWER,
            "%s has no build that awaits check.gpu; `cusweep export --artifacts` includes them",
            path);
    }
    if (!launch_sandbox(&s, asked, err)) {
        return false;
    }
    *whole = gpu_round_run(
        &(gpu_round){
            .s = &s, .a = asked->a, .cells = &content->run->cells, .foreign = true, .keep = say},
        err);
    return true;
}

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
