#include "repro/kept.h"

#include "base/file.h"
#include "plan/plan.h"

static const field pin_fields[] = {
    FIELD(matrix_pin, axis, TEXT),
    FIELD(matrix_pin, version, TEXT),
    FIELD(matrix_pin, path, TEXT),
    FIELD(matrix_pin, image, TEXT),
    {0},
};

static const field own_fields[] = {
    FIELD(kept_run, skip_submodules, TEXTS),
    FIELD(kept_run, sandboxed, FLAG),
    {0},
};

static const char *kept_path(arena *a, const char *state, long run)
{
    return text_format(a, "%s/logs/%ld/run.json", state, run);
}

kept_run kept_of(const source *pinned, const matrix *m, bool sandboxed)
{
    return (kept_run){*pinned, m->build, m->pins, m->skip_submodules, sandboxed};
}

bool kept_write(const kept_run *kept, const char *state, long run, error *err)
{
    SCOPED_ARENA(a);
    json_t *pins = json_array();
    for (size_t i = 0; i < kept->pins.count; i++) {
        json_array_append_new(pins, document_from_record(&kept->pins.items[i], pin_fields));
    }
    const json_t *whole =
        document_own(a, json_pack("{so so so so sb}", "source",
                                  document_from_record(&kept->source, source_fields), "build",
                                  document_from_record(&kept->build, plan_build_fields), "pins",
                                  pins, "skip_submodules", document_strings(&kept->skip_submodules),
                                  "sandboxed", kept->sandboxed));
    const char *path = kept_path(a, state, run);
    return folder_make(path_parent(a, path), err) && document_write(path, whole, err);
}

bool kept_read(kept_run *out, arena *a, const char *state, long run)
{
    SCOPED_ARENA(scratch);
    error absent;
    const json_t *whole = document_read(scratch, kept_path(scratch, state, run), &absent);
    *out = (kept_run){0};
    document_to_record(out, a, whole, own_fields);
    document_to_record(&out->source, a, json_object_get(whole, "source"), source_fields);
    document_to_record(&out->build, a, json_object_get(whole, "build"), plan_build_fields);
    const json_t *pins = json_object_get(whole, "pins");
    for (size_t i = 0; i < json_array_size(pins); i++) {
        LIST_ADD(a, &out->pins, (matrix_pin){0});
        document_to_record(&out->pins.items[i], a, json_array_get(pins, i), pin_fields);
    }
    /* The state folder may have been moved. */
    out->source.mirrors = path_join(a, state, "mirrors");
    return out->source.url && out->source.kind && out->source.tree && out->source.subdir;
}
