#include <fcntl.h>

#include "base/document.h"
#include "base/file.h"
#include "base/zipfile.h"
#include "bundle/bundle.h"
#include "bundle/record.h"
#include "matrix/matrix.h"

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
