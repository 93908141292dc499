#include "repro/repro.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/machine.h"
#include "base/masker.h"
#include "matrix/conceal.h"
#include "plan/plan.h"
#include "sandbox/secrets.h"
#include "toolchain/toolchain.h"

/* What a run keeps beside its logs, so that any of its cells can be built again. Every run has its
 * own, so a reused or refused cell needs nothing of another. */

static const field pin_fields[] = {
    FIELD(matrix_pin, axis, TEXT),
    FIELD(matrix_pin, version, TEXT),
    FIELD(matrix_pin, path, TEXT),
    FIELD(matrix_pin, image, TEXT),
    {0},
};

static const field kept_fields[] = {
    FIELD(kept_run, skip_submodules, TEXTS),
    FIELD(kept_run, sandboxed, FLAG),
    FIELD(kept_run, file, TEXT),
    FIELD_STRUCT(kept_run, source, RECORD, source_fields),
    FIELD_STRUCT(kept_run, build, RECORD, matrix_build_fields),
    FIELD_STRUCTS(kept_run, pins, pin_fields),
    {0},
};

static const char *kept_path(arena *a, const char *state, long run)
{
    return text_format(a, "%s/logs/%ld/run.json", state, run);
}

kept_run kept_of(const source *pinned, const matrix *m, bool sandboxed)
{
    return (kept_run){*pinned, m->build, m->pins, m->skip_submodules, sandboxed, m->path};
}

bool kept_write(const kept_run *kept, const char *state, long run, error *err)
{
    SCOPED_ARENA(a);
    const char *path = kept_path(a, state, run);
    kept_run masked = *kept;
    masked.pins = (matrix_pins){0};
    EACH(pin, &kept->pins) {
        LIST_ADD(
            a, &masked.pins,
            (matrix_pin){pin->axis, pin->version, masker_text(a, NULL, pin->path), pin->image});
    }
    return folder_make(path_parent(a, path), err) &&
           document_write(path, document_own(a, record_to_json(&masked, kept_fields)), err);
}

bool kept_read(kept_run *out, arena *a, const char *state, long run)
{
    SCOPED_ARENA(scratch);
    error absent;
    *out = (kept_run){0};
    record_from_json(out, a, document_read(scratch, kept_path(scratch, state, run), &absent),
                     kept_fields);
    /* The state folder may have been moved. */
    out->source.mirrors = path_join(a, state, "mirrors");
    return out->source.url && out->source.tree && out->source.subdir;
}

static text_list words_of(arena *a, const matrix_build *build)
{
    const json_t *keys = document_own(a, record_to_json(build, matrix_build_fields));
    return text_split(a, text_replace(a, document_dump(a, keys), "\\n", " "), " \"");
}

void kept_recall_secrets(const kept_run *kept)
{
    SCOPED_ARENA(a);
    error gone;
    size_t size = 0;
    matrix now;
    bool needed = kept->file && conceal_names(a, &kept->build).count > 0;
    const char *text = needed ? file_read(a, &size, kept->file, &gone) : NULL;
    if (!text || !matrix_parse(&now, a, kept->file, text, size, &gone)) {
        return;
    }
    const json_t *values = conceal_build(a, &now.build);
    /* After an edit, a name may stand for the password of another host. */
    text_list before = words_of(a, &kept->build);
    text_list after = words_of(a, &now.build);
    for (size_t i = 0; i < before.count; i++) {
        text_list names = {0};
        conceal_names_in(a, &names, before.items[i]);
        for (size_t j = 0; j < names.count && text_list_has(&after, before.items[i]); j++) {
            const char *value = document_text(values, names.items[j]);
            if (value) {
                setenv(text_format(a, SECRETS_PREFIX "%s", names.items[j]), value, 0);
            }
        }
    }
}

/* From a stored cell to a build's order. */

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
    size_t precision =
        was && text_among(request.kind, compiler_kinds) ? toolchain_gcc_precision(was) : 2;
    if (!was || version_precision(request.version) >= precision ||
        torch_is_from_pip(request.version) || text_equal(request.named_version, "latest")) {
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
