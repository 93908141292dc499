#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "ship/ship.h"

enum {
    DIGEST_SIZE = 64,
    NAME_AT = DIGEST_SIZE + 2
};

/* The lines of a KEPT_SUMS, by the name that each lists. What an earlier call wrote there stays. */
static text_map *sums_read(arena *a, const char *folder)
{
    error absent;
    const char *text = file_read(a, NULL, path_join(a, folder, KEPT_SUMS), &absent);
    const text_list lines = text_split(a, text ? text : "", "\n");
    text_map *sums = map_new(a);
    EACH(line, &lines) {
        map_set(sums, strlen(*line) > NAME_AT ? *line + NAME_AT : *line, *line);
    }
    return sums;
}

static void sums_set(text_map *sums, const char *name, const char *digest)
{
    map_set(sums, name, text_format(sums->a, "%s  %s", digest, name));
}

static bool sums_write(const text_map *sums, const char *folder, error *err)
{
    SCOPED_ARENA(a);
    buffer text = {0};
    EACH(name, &sums->keys) {
        buffer_print(a, &text, "%s\n", (const char *)map_get(sums, *name));
    }
    return file_write(path_join(a, folder, KEPT_SUMS), buffer_text(&text), text.size, err);
}

/* A file is ours while it is as the cell's list has it. */
static bool may_write(const run_cell *c, const char *folder, error *err)
{
    SCOPED_ARENA(a);
    const char *home = path_join(a, folder, c->id);
    const text_map *sums = sums_read(a, home);
    EACH(file, &c->result.kept) {
        const char *path = path_join(a, home, file->path);
        struct stat info;
        if (lstat(path, &info) != 0) {
            continue;
        }
        const char *digest = S_ISREG(info.st_mode) ? digest_file(a, path) : NULL;
        const char *line = map_get(sums, file->path);
        if (!digest || !(text_equal(digest, file->sha256) || (line && text_starts(line, digest)))) {
            return error_set(
                err, STATUS_USAGE,
                "%s is not cusweep's, and would be lost; move it, or choose another --out", path);
        }
    }
    return true;
}

static bool is_whole(shipment *out, arena *a, const run_cell *c, const char *state)
{
    EACH(note, &c->result.notes) {
        text_list_add_all(
            a, &out->lacks,
            text_starts(*note, UNKEPT_NOTE) ? text_format(a, "%s: %s", c->id, *note) : NULL, NULL);
    }
    EACH(file, &c->result.kept) {
        SCOPED_ARENA(scratch);
        const char *path = path_join(scratch, state, kept_file_place(scratch, file));
        if (!text_equal(digest_file(scratch, path), file->sha256)) {
            text_list_add(
                a, &out->lacks,
                text_format(
                    a, "%s: %s %s", c->id, file->path,
                    path_exists(path)
                        ? "is damaged; `run --rebuild` makes it again"
                        : "is gone, as after `gc --max-size`; the next sweep makes it again"));
            return false;
        }
    }
    return c->result.kept.count > 0;
}

static bool write_cell(text_map *all, const run_cell *c, const char *state, const char *folder,
                       error *err)
{
    SCOPED_ARENA(a);
    const char *home = path_join(a, folder, c->id);
    text_map *sums = sums_read(a, home);
    EACH(file, &c->result.kept) {
        if (!file_copy(path_join(a, state, kept_file_place(a, file)),
                       path_join(a, home, file->path), file->program ? 0777 : 0666, err)) {
            return false;
        }
        sums_set(sums, file->path, file->sha256);
        sums_set(all, path_join(a, c->id, file->path), file->sha256);
    }
    return sums_write(sums, home, err);
}

bool ship_files(shipment *out, arena *a, const run_record *run, const char *state,
                const char *folder, error *err)
{
    *out = (shipment){0};
    if (path_exists(folder) && !path_is_folder(folder)) {
        return error_set(err, STATUS_USAGE, "%s is not a folder", folder);
    }
    EACH(c, &run->cells) {
        if (c->selected && c->result.verdict == VERDICT_PASS && is_whole(out, a, c, state)) {
            if (!may_write(c, folder, err)) {
                return false;
            }
            LIST_ADD(a, &out->cells, c);
        }
    }
    text_map *all = sums_read(a, folder);
    EACH(c, &out->cells) {
        if (!write_cell(all, *c, state, folder, err)) {
            return false;
        }
    }
    return out->cells.count == 0 || sums_write(all, folder, err);
}
