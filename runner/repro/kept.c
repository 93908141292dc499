#include "repro/kept.h"

#include <stdlib.h>

#include "base/file.h"
#include "build/secrets.h"
#include "matrix/conceal.h"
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
    FIELD(kept_run, file, TEXT),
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
    json_t *pins = json_array();
    for (size_t i = 0; i < kept->pins.count; i++) {
        json_array_append_new(pins, document_from_record(&kept->pins.items[i], pin_fields));
    }
    json_t *whole = document_own(a, document_from_record(kept, own_fields));
    json_object_update_new(
        whole,
        json_pack("{so so so}", "source", document_from_record(&kept->source, source_fields),
                  "build", document_from_record(&kept->build, plan_build_fields), "pins", pins));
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

static text_list words_of(arena *a, const matrix_build *build)
{
    const json_t *keys = document_own(a, document_from_record(build, plan_build_fields));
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
