#include "bundle/bundle.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "bundle/validate.h"
#include "job/pack.h"
#include "store/kernels.h"
#include "store/masked.h"

static bool is_sound(const zipfile *from, const char *what, const char *wrong, error *err)
{
    SCOPED_ARENA(a);
    return !wrong ||
           zipfile_damaged(from, text_format(a, "\"%s\" is wrong in %s", wrong, what), err);
}

static json_t *next_clean(arena *a, zipfile *from, error *err)
{
    json_t *record = zipfile_next(a, from, err);
    bundle_clean(record);
    return record;
}

static run_cell cell_from(arena *a, const json_t *row)
{
    run_cell c = {0};
    record_from_json(&c, a, row, run_cell_fields);
    /* Nothing that another machine has decided is reused here. */
    c.inputs = c.reading = NULL;
    c.reused_from = 0;
    c.was = (earlier_verdict){0};
    c.result.unchecked = text_list_has(&c.result.notes, UNCHECKED_NOTE);
    if (json_is_object(json_object_get(row, "build"))) {
        run_build *build = arena_alloc(a, 1, sizeof *build);
        record_from_json(build, a, json_object_get(row, "build"), run_build_fields);
        c.build = build;
    }
    return c;
}

static bool read_cells(zipfile *from, const json_t *header, const bundle_visitor *visitor,
                       error *err)
{
    SCOPED_ARENA(a);
    text_map *ids = map_new(a);
    for (long i = 0; i < (long)document_number(header, "cells"); i++) {
        SCOPED_ARENA(scratch);
        const json_t *row = next_clean(scratch, from, err);
        if (!row || !is_sound(from, "a cell", bundle_check_cell(row, header), err)) {
            return false;
        }
        run_cell c = cell_from(visitor->a ? visitor->a : scratch, row);
        if (!is_sound(from, "a cell",
                      c.position != i       ? "position"
                      : !map_add(ids, c.id) ? "id"
                                            : NULL,
                      err) ||
            (visitor->on_cell && !visitor->on_cell(visitor->context, &c, err))) {
            return false;
        }
    }
    return true;
}

static bool read_file(zipfile *from, const bundle_visitor *visitor, error *err)
{
    SCOPED_ARENA(a);
    const json_t *file = next_clean(a, from, err);
    if (!file || !is_sound(from, "the record of a file", bundle_check_file(file), err)) {
        return false;
    }
    const char *path =
        visitor->place ? visitor->place(visitor->context, a, document_text(file, "path")) : NULL;
    return !path || (folder_make(path_parent(a, path), err) &&
                     zipfile_extract(from, AT_FDCWD, path, 0666, err));
}

run_record *bundle_read(arena *a, const char *path, const bundle_visitor *visitor, error *err)
{
    SCOPED_ARENA(scratch);
    zipfile *from = zipfile_open(scratch, path, "bundle", err);
    json_t *header = from ? next_clean(scratch, from, err) : NULL;
    bool fine = header && is_sound(from, "its header", bundle_check_header(header), err) &&
                (document_number(header, "cells") <= MATRIX_MAX_CELLS ||
                 error_set(err, STATUS_USAGE, "%s has more than the %d cells that are allowed",
                           path, MATRIX_MAX_CELLS)) &&
                read_cells(from, header, visitor, err);
    while (fine && zipfile_left(from).records > 0) {
        fine = read_file(from, visitor, err);
    }
    if (!fine || !zipfile_end(from, err)) {
        return NULL;
    }
    run_record *run = arena_alloc(a, 1, sizeof *run);
    record_from_json(run, a, header, run_fields);
    return run;
}

typedef struct {
    arena *a;
    const char *root;
    run_cells cells;
} unpacking;

static bool hold_cell(void *context, run_cell *c, error *err)
{
    (void)err;
    unpacking *u = context;
    LIST_ADD(u->a, &u->cells, *c);
    return true;
}

static const char *below_root(void *context, arena *a, const char *name)
{
    return path_join(a, ((unpacking *)context)->root, name);
}

bool bundle_unpack(bundle_content *out, arena *a, const char *path, const char *root, error *err)
{
    unpacking u = {.a = a, .root = root};
    *out = (bundle_content){.root = root, .carried = true};
    /* The first reading writes nothing, and holds no cell, of a file that is going to be refused.
     */
    out->run = bundle_read(a, path, &(bundle_visitor){0}, err)
                   ? bundle_read(a, path, &(bundle_visitor){hold_cell, below_root, &u, a}, err)
                   : NULL;
    if (out->run) {
        out->run->cells = u.cells;
    }
    return out->run;
}

typedef struct {
    arena *a;
    const bundle_content *content;
    zipfile_draft draft;
    text_map *added;
    text_list secrets;
    const char *tables; /* a temporary folder */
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

static bool add_kernels(bundler *b, const char *digest, error *err)
{
    SCOPED_ARENA(a);
    const char *name = digest ? text_format(b->a, BUNDLE_KERNELS "%s", digest) : NULL;
    const char *table = NULL;
    if (!name || !b->content->store || map_has(b->added, name)) {
        add_file(b, name, NULL);
        return true;
    }
    b->tables = b->tables ? b->tables : folder_temporary(b->a, err);
    const char *path = b->tables ? path_join(a, b->tables, digest) : NULL;
    if (!path || !store_read_kernels(&table, a, b->content->store, digest, err) ||
        (table && !file_write(path, table, strlen(table), err))) {
        return false;
    }
    add_file(b, name, path);
    return true;
}

/* Refuses a path that has a file of another kind. */
static bool bundle_may_replace(const char *path, error *err)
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
        "recipe proof git evidence advice log line also notes artifacts files kept kernels file "
        "file_line decided_at");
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
    zipfile_add(
        a, &b.draft,
        document_own(a, record_pick(content->run, run_fields,
                                    "name project branch guide tags outline source axes isolated "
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
        if (!add_kernels(&b, c->result.kernels, err)) {
            return false;
        }
        add_pack(&b, c->pack);
        EACH(file, &c->result.kept) {
            add_file(&b, kept_file_place(a, file), NULL);
        }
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
