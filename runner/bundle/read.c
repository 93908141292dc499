#include <fcntl.h>

#include "base/file.h"
#include "bundle/bundle.h"
#include "bundle/record.h"
#include "matrix/matrix.h"

static bool is_sound(const archive *from, const char *what, const char *wrong, error *err)
{
    SCOPED_ARENA(a);
    return !wrong ||
           archive_damaged(from, text_format(a, "\"%s\" is wrong in %s", wrong, what), err);
}

static json_t *next_clean(arena *a, archive *from, error *err)
{
    json_t *record = archive_next(a, from, err);
    record_clean(record);
    return record;
}

static bool read_cells(archive *from, const json_t *header, const bundle_visitor *visitor,
                       error *err)
{
    SCOPED_ARENA(a);
    json_t *ids = document_own(a, json_object());
    bool fine = true;
    for (size_t i = 0; fine && i < (size_t)document_number(header, "cells"); i++) {
        SCOPED_ARENA(scratch);
        json_t *row = next_clean(scratch, from, err);
        fine = row && is_sound(from, "a cell", record_check_cell(row, header), err) &&
               is_sound(from, "a cell",
                        (size_t)document_number(row, "position") != i           ? "position"
                        : document_position(ids, document_text(row, "id")) != i ? "id"
                                                                                : NULL,
                        err) &&
               (!visitor->on_cell || visitor->on_cell(visitor->context, row, err));
    }
    return fine;
}

static bool read_file(archive *from, const bundle_visitor *visitor, error *err)
{
    SCOPED_ARENA(a);
    const json_t *file = next_clean(a, from, err);
    if (!file || !is_sound(from, "the record of a file", record_check_file(file), err)) {
        return false;
    }
    const char *path =
        visitor->place ? visitor->place(visitor->context, a, document_text(file, "path")) : NULL;
    return !path || (folder_make(path_parent(a, path), err) &&
                     archive_extract(from, AT_FDCWD, path, 0666, err));
}

json_t *bundle_read(arena *a, const char *path, const bundle_visitor *visitor, error *err)
{
    SCOPED_ARENA(scratch);
    archive *from = archive_open(scratch, path, "bundle", err);
    json_t *header = from ? next_clean(a, from, err) : NULL;
    bool fine = header && is_sound(from, "its header", record_check_header(header), err) &&
                (document_number(header, "cells") <= MATRIX_MAX_CELLS ||
                 error_set(err, STATUS_USAGE, "%s has more than the %d cells that are allowed",
                           path, MATRIX_MAX_CELLS)) &&
                read_cells(from, header, visitor, err);
    while (fine && archive_left(from).records > 0) {
        fine = read_file(from, visitor, err);
    }
    return fine && archive_end(from, err) ? header : NULL;
}

static bool hold_cell(void *context, json_t *row, error *err)
{
    (void)err;
    json_array_append(((bundle_content *)context)->cells, row);
    return true;
}

static const char *below_root(void *context, arena *a, const char *name)
{
    return path_join(a, ((bundle_content *)context)->root, name);
}

bool bundle_unpack(bundle_content *out, arena *a, const char *path, const char *root, error *err)
{
    *out = (bundle_content){.root = root, .cells = document_own(a, json_array()), .carried = true};
    /* The first reading writes nothing, and holds no cell, of a file that is going to be refused.
     */
    out->header = bundle_read(a, path, &(bundle_visitor){0}, err)
                      ? bundle_read(a, path, &(bundle_visitor){hold_cell, below_root, out}, err)
                      : NULL;
    return out->header;
}
