#include <stdio.h>
#include <string.h>

#include "base/document.h"
#include "base/file.h"
#include "build/pack.h"
#include "bundle/bundle.h"
#include "store/masked.h"

typedef struct {
    arena *a;
    const bundle_content *content;
    zipfile_draft draft;
    text_map *added;
    text_list secrets;
} bundler;

size_t bundle_find_packs(run_cells *cells, arena *a, const char *state)
{
    SCOPED_ARENA(scratch);
    text_map *by_file = map_new(scratch);
    size_t found = 0;
    EACH(c, cells) {
        const char *pack = cell_awaits_check(c)
                               ? pack_path(a, c->reused_from ? c->reused_from : c->run, c->id)
                               : NULL;
        struct stat info;
        if (pack && stat(path_join(scratch, state, pack), &info) == 0) {
            const char *file = text_format(scratch, "%llu", (unsigned long long)info.st_ino);
            c->pack = map_has(by_file, file) ? map_get(by_file, file) : pack;
            map_set(by_file, file, c->pack);
            found++;
        }
    }
    return found;
}

/* False when it was added before, or is not there. */
static bool add_file(bundler *b, const char *name, const char *from)
{
    struct stat info;
    const char *real = name && !map_has(b->added, name)
                           ? path_real(b->a, from ? from : path_join(b->a, b->content->root, name))
                           : NULL;
    if (!real || stat(real, &info) != 0 || !S_ISREG(info.st_mode)) {
        return false;
    }
    map_add(b->added, name);
    zipfile_add_file(b->a, &b->draft, json_pack("{so}", "path", document_string(name)), real,
                     info.st_size);
    return true;
}

static bool add_log(bundler *b, const char *name, error *err)
{
    const char *path = name ? path_join(b->a, b->content->root, name) : NULL;
    struct stat info;
    if (!path || map_has(b->added, name) || stat(path, &info) != 0 || !S_ISREG(info.st_mode)) {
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
    struct stat info;
    return stat(path, &info) != 0 || !S_ISREG(info.st_mode) || info.st_size == 0 ||
           zipfile_is_kind(path, "bundle") ||
           error_set(err, STATUS_USAGE,
                     "%s is not a bundle, and would be lost; name another file, or remove it first",
                     path);
}

json_t *bundle_cell_json(const run_cell *c)
{
    json_t *row = record_pick(
        c, run_cell_fields,
        "position id axes need selected elsewhere verdict cause basis stage resolved fingerprints "
        "recipe proof git evidence advice log line also notes artifacts files decided_at");
    json_t *build = c->build ? record_to_json(c->build, run_build_fields) : NULL;
    json_object_del(build, "run");
    json_object_update_new(row, json_pack("{so? so*}", "build", build, "pack",
                                          c->pack ? document_string(c->pack) : NULL));
    return row;
}

bool bundle_write(const bundle_content *content, const char *path, error *err)
{
    SCOPED_ARENA(a);
    if (!bundle_may_replace(path, err)) {
        return false;
    }
    bundler b = {
        .a = a, .content = content, .added = map_new(a), .secrets = masked_known(a, content->root)};
    zipfile_add(a, &b.draft,
                document_own(a, record_pick(content->run, run_fields,
                                            "name project branch outline source axes isolated "
                                            "version started_at wall_s shards cells parts")));
    EACH(c, &content->run->cells) {
        SCOPED_ARENA(scratch);
        c->pack = content->artifacts ? c->pack : NULL;
        zipfile_add(a, &b.draft, document_own(scratch, bundle_cell_json(c)));
    }
    EACH(c, &content->run->cells) {
        if (!add_log(&b, c->log, err) || (c->build && !add_log(&b, c->build->log, err))) {
            return false;
        }
        add_pack(&b, c->pack);
    }
    return zipfile_write(&b.draft, path, "bundle", err);
}

size_t bundle_withhold_revealing(const bundle_content *content)
{
    size_t count = 0;
    EACH(c, &content->run->cells) {
        SCOPED_ARENA(a);
        if (c->pack && pack_is_revealing(path_join(a, content->root, c->pack))) {
            c->pack = NULL;
            count++;
        }
    }
    if (count > 0) {
        fputs("cusweep: warning: builds that an earlier release kept hold the matrix file's "
              "credentials, and are left out; sweep again to check them\n",
              stderr);
    }
    return count;
}
