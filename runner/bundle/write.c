#include "base/file.h"

#include "build/pack.h"
#include "bundle/bundle.h"
#include "bundle/record.h"
#include "store/masked.h"
#include <stdio.h>
#include <string.h>

typedef struct {
    arena *a;
    const bundle_content *content;
    archive_draft draft;
    json_t *added;
    text_list secrets;
} bundler;

size_t bundle_find_packs(json_t *cells, const char *state)
{
    SCOPED_ARENA(a);
    json_t *by_file = document_own(a, json_object());
    size_t found = 0;
    for (size_t i = 0; i < json_array_size(cells); i++) {
        SCOPED_ARENA(scratch);
        json_t *row = json_array_get(cells, i);
        const char *pack =
            pack_path(scratch, (long)document_number(row, "kept"), document_text(row, "id"));
        struct stat info;
        if (record_awaits_check(row) && stat(path_join(scratch, state, pack), &info) == 0) {
            const char *file = text_format(scratch, "%llu", (unsigned long long)info.st_ino);
            if (!json_object_get(by_file, file)) {
                document_set_text(by_file, file, pack);
            }
            json_object_set(row, "pack", json_object_get(by_file, file));
            found++;
        }
    }
    return found;
}

/* False when it was added before, or is not there. */
static bool add_file(bundler *b, const char *name, const char *from)
{
    struct stat info;
    const char *real = name && !json_object_get(b->added, name)
                           ? path_real(b->a, from ? from : path_join(b->a, b->content->root, name))
                           : NULL;
    if (!real || stat(real, &info) != 0 || !S_ISREG(info.st_mode)) {
        return false;
    }
    json_object_set_new(b->added, name, json_true());
    archive_add_file(b->a, &b->draft, json_pack("{so}", "path", document_string(name)), real,
                     info.st_size);
    return true;
}

static bool add_log(bundler *b, const char *name, error *err)
{
    const char *path = name ? path_join(b->a, b->content->root, name) : NULL;
    struct stat info;
    if (!path || json_object_get(b->added, name) || stat(path, &info) != 0 ||
        !S_ISREG(info.st_mode)) {
        return true;
    }
    const char *masked = masked_log(b->a, &b->secrets, path, err);
    if (masked) {
        add_file(b, name, masked);
    }
    return masked;
}

static void add_pack(bundler *b, const char *name)
{
    SCOPED_ARENA(a);
    manifest about;
    error told_by_check;
    if (!add_file(b, name, NULL) ||
        !pack_open(&about, a, path_join(a, b->content->root, name), &told_by_check)) {
        return;
    }
    for (size_t i = 0; i < about.libraries.count; i++) {
        /* A foreign manifest must not choose which of this machine's files go into a bundle. */
        add_file(b, pack_library_path(a, about.libraries.items[i]),
                 b->content->carried ? NULL : about.libraries.items[i]);
    }
}

bool bundle_may_replace(const char *path, error *err)
{
    static const char start[] = "cusweep bundle ";
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode) || info.st_size == 0) {
        return true;
    }
    FILE *file = fopen(path, "re");
    if (!file) {
        return error_system(err, "cannot read %s", path);
    }
    char first[sizeof start] = "";
    bool is_bundle = fgets(first, sizeof first, file) && strcmp(first, start) == 0;
    fclose(file);
    return is_bundle ||
           error_set(err, STATUS_USAGE,
                     "%s is not a bundle, and would be lost; name another file, or remove it first",
                     path);
}

bool bundle_write(const bundle_content *content, const char *path, error *err)
{
    SCOPED_ARENA(a);
    if (!bundle_may_replace(path, err)) {
        return false;
    }
    bundler b = {.a = a,
                 .content = content,
                 .added = document_own(a, json_object()),
                 .secrets = masked_known(a, content->root)};
    json_t *header = document_own(a, json_deep_copy(content->header));
    json_object_del(header, "run");
    archive_add(a, &b.draft, header);
    for (size_t i = 0; i < json_array_size(content->cells); i++) {
        json_t *row = json_array_get(content->cells, i);
        json_object_del(row, "kept");
        if (!content->artifacts) {
            json_object_del(row, "pack");
        }
        archive_add(a, &b.draft, row);
    }
    for (size_t i = 0; i < json_array_size(content->cells); i++) {
        const json_t *row = json_array_get(content->cells, i);
        if (!add_log(&b, document_text(row, "log"), err) ||
            !add_log(&b, document_text(json_object_get(row, "build"), "log"), err)) {
            return false;
        }
        add_pack(&b, document_text(row, "pack"));
    }
    return archive_write(&b.draft, path, "bundle", err);
}
