#include "repro/kept.h"

#include <stdlib.h>

#include "base/document.h"
#include "base/file.h"
#include "build/secrets.h"
#include "matrix/conceal.h"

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
    return folder_make(path_parent(a, path), err) &&
           document_write(path, document_own(a, record_to_json(kept, kept_fields)), err);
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
