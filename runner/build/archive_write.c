#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "base/document.h"
#include "base/file.h"
#include "build/archive.h"

enum {
    CHUNK = 65536
};

typedef struct {
    const char *path;
    int descriptor;
    ZSTD_CCtx *packer;
    error *err;
} writer;

void archive_add(arena *a, archive_draft *draft, const json_t *record)
{
    LIST_ADD(a, draft, (archive_entry){.line = document_dump(a, record)});
}

void archive_add_file(arena *a, archive_draft *draft, json_t *record, const char *from,
                      long long size)
{
    json_object_set_new(record, "size", json_integer(size));
    LIST_ADD(a, draft, (archive_entry){document_dump(a, record), from, size});
    json_decref(record);
}

static bool put(const writer *w, const void *data, size_t size, ZSTD_EndDirective then)
{
    ZSTD_inBuffer in = {data, size, 0};
    size_t held = 0;
    do {
        char chunk[CHUNK];
        ZSTD_outBuffer out = {chunk, sizeof chunk, 0};
        held = ZSTD_compressStream2(w->packer, &out, &in, then);
        if (ZSTD_isError(held)) {
            return error_set(w->err, STATUS_NO_ANSWER, "cannot write %s: %s", w->path,
                             ZSTD_getErrorName(held));
        }
        if (!file_put(w->descriptor, chunk, out.pos)) {
            return error_system(w->err, "cannot write %s", w->path);
        }
    } while (in.pos < in.size || (then == ZSTD_e_end && held > 0));
    return true;
}

static bool put_line(const writer *w, const char *line)
{
    return put(w, line, strlen(line), ZSTD_e_continue) && put(w, "\n", 1, ZSTD_e_continue);
}

static bool put_content(const writer *w, const archive_entry *entry)
{
    int from = open(entry->from, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    bool fine = from >= 0 || error_system(w->err, "cannot read %s", entry->from);
    for (long long left = entry->size; fine && left > 0;) {
        char chunk[CHUNK];
        errno = ENODATA; /* stands if the file has shrunk */
        ssize_t got = TEMP_FAILURE_RETRY(read(from, chunk, left < CHUNK ? (size_t)left : CHUNK));
        fine = got > 0 ? put(w, chunk, (size_t)got, ZSTD_e_continue)
                       : error_system(w->err, "cannot read %s", entry->from);
        left -= got;
    }
    if (from >= 0) {
        close(from);
    }
    return fine;
}

static bool add_up(archive_totals *out, const archive_draft *draft, const char *path, error *err)
{
    *out = (archive_totals){.records = (long long)draft->count};
    for (const archive_entry *entry = draft->items; entry < draft->items + draft->count; entry++) {
        if (strlen(entry->line) >= ARCHIVE_MAX_LINE) {
            return error_set(
                err, STATUS_NO_ANSWER,
                "cannot write %s: a record is longer than the %d KB that one may have: %.100s",
                path, ARCHIVE_MAX_LINE >> 10, entry->line);
        }
        out->text += (long long)strlen(entry->line) + 1;
        out->content += entry->size;
    }
    return archive_within_limits(out, path, err);
}

static bool put_all(const writer *w, const archive_draft *draft, const char *kind)
{
    SCOPED_ARENA(a);
    archive_totals totals;
    const char *first = text_format(a, "cusweep %s %d\n", kind, ARCHIVE_FORMAT);
    ZSTD_CCtx_setParameter(w->packer, ZSTD_c_checksumFlag, 1);
    bool fine = add_up(&totals, draft, w->path, w->err) &&
                (file_put(w->descriptor, first, strlen(first)) ||
                 error_system(w->err, "cannot write %s", w->path)) &&
                put_line(w, text_format(a, "{\"records\":%lld,\"text\":%lld,\"content\":%lld}",
                                        totals.records, totals.text, totals.content));
    for (size_t i = 0; fine && i < draft->count; i++) {
        fine = put_line(w, draft->items[i].line) &&
               (!draft->items[i].from || put_content(w, &draft->items[i]));
    }
    return fine && put(w, "", 0, ZSTD_e_end);
}

bool archive_write(const archive_draft *draft, const char *path, const char *kind, error *err)
{
    SCOPED_ARENA(a);
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode)) {
        return error_set(err, STATUS_USAGE, "%s is not a plain file; name one, such as part.bundle",
                         path);
    }
    const char *unfinished = text_format(a, "%s.%ld.tmp", path, (long)getpid());
    writer w = {path, open(unfinished, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666),
                NULL, err};
    if (w.descriptor < 0) {
        return error_system(err, "cannot write %s", path);
    }
    w.packer = ZSTD_createCCtx();
    bool fine = (w.packer || error_system(err, "cannot write %s", path)) &&
                put_all(&w, draft, kind) &&
                ((fdatasync(w.descriptor) == 0 && rename(unfinished, path) == 0) ||
                 error_system(err, "cannot write %s", path));
    ZSTD_freeCCtx(w.packer);
    close(w.descriptor);
    if (!fine) {
        unlink(unfinished);
    }
    return fine;
}
