/* From a stored cell to a build's order. */
#include "base/machine.h"
#include "base/version.h"
#include "plan/plan.h"
#include "repro/repro.h"
#include "toolchain/toolchain.h"

repro_case repro_case_of(arena *a, const run_record *run, const run_cell *row, const kept_run *kept)
{
    repro_case c = {.row = row,
                    .matrix = {.build = kept->build,
                               .pins = kept->pins,
                               .skip_submodules = kept->skip_submodules},
                    .grid = {.axes = run->axes}};
    const char **values = arena_alloc(a, c.grid.axes.count, sizeof *values);
    for (size_t i = 0; i < c.grid.axes.count; i++) {
        values[i] = pairs_get(&row->axes, c.grid.axes.items[i]);
    }
    LIST_ADD(a, &c.grid, (cell){.id = row->id, .values = values, .selected = true});
    c.order = (build_order){.cell = c.grid.items->id,
                            .target = values[AXIS_GENCODE],
                            .source = kept->source,
                            .build = matrix_build_for(a, &c.matrix, &c.grid, c.grid.items),
                            .jobs = machine_measure().cores};
    return c;
}

toolchain_request repro_as_it_was(arena *a, const repro_case *c, toolchain_request request)
{
    const char *was = pairs_get(&c->row->resolved, request.kind);
    size_t precision = was && text_equal(request.kind, "gcc") ? toolchain_gcc_precision(was) : 2;
    if (!was || version_precision(request.version) >= precision ||
        text_equal(request.named_version, "latest")) {
        return request;
    }
    toolchain_request exact =
        toolchain_request_for(&c->matrix.pins, request.kind, version_cut(a, was, precision));
    request.version = exact.version;
    request.path = exact.path;
    request.image = exact.image;
    request.named_version = exact.named_version;
    return request;
}

static void compare(text_list *warnings, arena *a, const repro_case *c, const toolchain *now)
{
    const char *version = pairs_get(&c->row->resolved, now->kind);
    const char *fingerprint = pairs_get(&c->row->fingerprints, now->kind);
    if (version && !text_equal(version, now->version)) {
        text_list_add(a, warnings,
                      text_format(a, "the cell had %s %s, and this shell has %s", now->kind,
                                  version, now->version));
    } else if (fingerprint && !text_equal(fingerprint, now->fingerprint)) {
        text_list_add(a, warnings,
                      text_format(a, "the files of %s in %s are not those that the cell had",
                                  now->kind, now->root));
    }
}

static void note_failure(void *err, const decision *made)
{
    error_describe(err, STATUS_NO_ANSWER, "%s", made->result.evidence);
}

bool repro_provide(repro_case *c, text_list *warnings, arena *a, error *err)
{
    /* The plan knows what a cell needs. It asks for a probe once it has all of that. */
    plan *p = plan_new(
        a, &(plan_setup){
               .matrix = &c->matrix, .grid = &c->grid, .decide = note_failure, .context = err});
    for (task *work; (work = plan_next(p, TASK_PROVIDE));) {
        toolchain_request request = repro_as_it_was(a, c, work->request);
        toolchain found;
        error why;
        if (toolchain_provide(&found, a, &request, &why)) {
            compare(warnings, a, c, &found);
            plan_finish(p, work, &(task_answer){.toolchain = found});
        } else {
            result failure = result_from_error(a, &why, CAUSE_TOOLCHAIN_UNAVAILABLE);
            plan_finish(p, work, &(task_answer){.failure = failure});
        }
    }
    const task *probe = plan_next(p, TASK_PROBE);
    if (probe) {
        c->order.tools = *probe->tools;
    }
    return probe;
}
