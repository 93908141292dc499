/* The file may come from anyone: every count in it is checked before it is used. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "base/document.h"
#include "base/file.h"
#include "build/archive.h"

enum {
    CHUNK = 65536,
    LONGEST_FIRST_LINE = 40,
    LONGEST_PATH = 4000
};

struct archive {
    const char *path;
    int descriptor;
    ZSTD_DCtx *unpacker;
    archive_totals left;
    long long unread; /* of the last record's content */
    bool ended;       /* the frame is over, and its checksum was right */
    ZSTD_inBuffer packed;
    size_t at, size; /* in `plain` */
    char raw[CHUNK], plain[CHUNK], line[ARCHIVE_MAX_LINE];
};

bool archive_within_limits(const archive_totals *totals, const char *path, error *err)
{
    const struct {
        long long amount, most, unit;
        const char *name;
    } limits[] = {
        {totals->records, ARCHIVE_MAX_RECORDS, 1, "cells and files"},
        {totals->text, ARCHIVE_MAX_TEXT, 1 << 20, "MB of records"},
        {totals->content, (long long)ARCHIVE_MAX_CONTENT_GB << 30, 1 << 30, "GB of files"}};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        if (limits[i].amount > limits[i].most) {
            return error_set(
                err, STATUS_USAGE,
                "%s has more than the %lld %s that are allowed; split the run with --shard", path,
                limits[i].most / limits[i].unit, limits[i].name);
        }
    }
    return true;
}

bool archive_is_inside(const char *path)
{
    SCOPED_ARENA(a);
    return path && *path && strlen(path) <= LONGEST_PATH &&
           text_equal(path_absolute(a, "/", path) + 1, path);
}

bool archive_damaged(const archive *from, const char *how, error *err)
{
    return error_set(err, STATUS_USAGE, "%s is damaged: %s; make or copy it again", from->path,
                     how);
}

/* Unpacks until there is something in `plain`, or the frame is over. */
static bool refill(archive *from, error *err)
{
    while (from->at == from->size && !from->ended) {
        bool drained = false;
        if (from->packed.pos == from->packed.size) {
            ssize_t got = TEMP_FAILURE_RETRY(read(from->descriptor, from->raw, sizeof from->raw));
            if (got < 0) {
                return error_system(err, "cannot read %s", from->path);
            }
            from->packed = (ZSTD_inBuffer){from->raw, (size_t)got, 0};
            drained = got == 0;
        }
        ZSTD_outBuffer out = {from->plain, sizeof from->plain, 0};
        size_t wanted = ZSTD_decompressStream(from->unpacker, &out, &from->packed);
        if (ZSTD_isError(wanted) || (drained && wanted > 0 && out.pos == 0)) {
            return archive_damaged(
                from, ZSTD_isError(wanted) ? ZSTD_getErrorName(wanted) : "it is cut short", err);
        }
        from->ended = wanted == 0;
        from->at = 0;
        from->size = out.pos;
    }
    return true;
}

static bool need_more(archive *from, error *err)
{
    return refill(from, err) &&
           (from->at < from->size || archive_damaged(from, "it holds less than it says", err));
}

/* With a negative descriptor the content is dropped. */
static bool pass_content(archive *from, int to, const char *name, error *err)
{
    while (from->unread > 0) {
        if (!need_more(from, err)) {
            return false;
        }
        size_t size = from->size - from->at;
        size = (long long)size < from->unread ? size : (size_t)from->unread;
        if (to >= 0 && !file_put(to, from->plain + from->at, size)) {
            return error_system(err, "cannot write %s", name);
        }
        from->at += size;
        from->unread -= (long long)size;
    }
    return true;
}

static json_t *read_record(size_t *length, arena *a, archive *from, error *err)
{
    *length = 0;
    for (const char *end = NULL; !end;) {
        if (!need_more(from, err)) {
            return NULL;
        }
        const char *start = from->plain + from->at;
        end = memchr(start, '\n', from->size - from->at);
        size_t size = end ? (size_t)(end - start) + 1 : from->size - from->at;
        if (size > sizeof from->line - *length) {
            archive_damaged(from,
                            text_format(a, "a record is longer than the %d KB that one may have",
                                        ARCHIVE_MAX_LINE >> 10),
                            err);
            return NULL;
        }
        memcpy(from->line + *length, start, size);
        *length += size;
        from->at += size;
    }
    json_t *record = document_own(a, json_loadb(from->line, *length, JSON_REJECT_DUPLICATES, NULL));
    return json_is_object(record) || archive_damaged(from, "a record is not a JSON object", err)
               ? record
               : NULL;
}

/* Negative unless the member is a whole number from 0 up. */
static long long count_in(const json_t *record, const char *key)
{
    const json_t *value = json_object_get(record, key);
    return json_is_integer(value) ? json_integer_value(value) : -1;
}

json_t *archive_next(arena *a, archive *from, error *err)
{
    size_t length = 0;
    json_t *record = pass_content(from, -1, NULL, err) ? read_record(&length, a, from, err) : NULL;
    if (!record) {
        return NULL;
    }
    long long size = json_object_get(record, "size") ? count_in(record, "size") : 0;
    if (from->left.records == 0 || (long long)length > from->left.text || size < 0 ||
        size > from->left.content) {
        archive_damaged(from, "it holds more than it says", err);
        return NULL;
    }
    from->left.records--;
    from->left.text -= (long long)length;
    from->left.content -= size;
    from->unread = size;
    return record;
}

archive_totals archive_left(const archive *from)
{
    return from->left;
}

bool archive_extract(archive *from, int parent, const char *name, unsigned mode, error *err)
{
    /* A new file, so that nothing is written through a link of either kind. */
    unlinkat(parent, name, 0);
    int to = openat(parent, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (to < 0) {
        return error_system(err, "cannot write %s", name);
    }
    bool written = pass_content(from, to, name, err);
    return (close(to) == 0 || !written || error_system(err, "cannot write %s", name)) && written;
}

bool archive_end(archive *from, error *err)
{
    char more = 0;
    return pass_content(from, -1, NULL, err) && refill(from, err) &&
           ((from->at == from->size && from->packed.pos == from->packed.size &&
             read(from->descriptor, &more, 1) == 0) ||
            archive_damaged(from, "it holds more than it says", err));
}

static bool read_format(archive *from, const char *kind, error *err)
{
    SCOPED_ARENA(a);
    char first[LONGEST_FIRST_LINE + 1] = {0};
    const char *opening = text_format(a, "cusweep %s ", kind);
    char *end = NULL;
    long format =
        read(from->descriptor, first, LONGEST_FIRST_LINE) > 0 && text_starts(first, opening)
            ? strtol(first + strlen(opening), &end, 10)
            : 0;
    if (format < 1 || *end != '\n' || lseek(from->descriptor, end + 1 - first, SEEK_SET) < 0) {
        return error_set(err, STATUS_USAGE, "%s is not a cusweep %s; `cusweep export` writes one",
                         from->path, kind);
    }
    return format <= ARCHIVE_FORMAT ||
           error_set(err, STATUS_USAGE,
                     "%s has format %ld, and this cusweep knows up to %d; use a newer cusweep",
                     from->path, format, ARCHIVE_FORMAT);
}

static bool read_totals(archive *from, error *err)
{
    SCOPED_ARENA(a);
    size_t length = 0;
    const json_t *totals = read_record(&length, a, from, err);
    from->left = (archive_totals){count_in(totals, "records"), count_in(totals, "text"),
                                  count_in(totals, "content")};
    return totals &&
           ((from->left.records > 0 && from->left.text > 0 && from->left.content >= 0) ||
            archive_damaged(from, "it does not say how much it holds", err)) &&
           archive_within_limits(&from->left, from->path, err);
}

static void close_archive(void *object)
{
    archive *from = object;
    ZSTD_freeDCtx(from->unpacker);
    close(from->descriptor);
}

archive *archive_open(arena *a, const char *path, const char *kind, error *err)
{
    archive *from = arena_alloc(a, 1, sizeof *from);
    from->path = text_copy(a, path);
    from->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (from->descriptor < 0) {
        error_describe_system(err, "cannot read %s", path);
        err->status = STATUS_USAGE;
        return NULL;
    }
    from->unpacker = ZSTD_createDCtx();
    arena_defer(a, close_archive, from);
    struct stat info;
    bool ready =
        (from->unpacker || error_system(err, "cannot read %s", path)) &&
        ((fstat(from->descriptor, &info) == 0 && S_ISREG(info.st_mode)) ||
         error_set(err, STATUS_USAGE, "%s is not a plain file; name the %s itself", path, kind)) &&
        read_format(from, kind, err);
    if (ready) {
        ZSTD_DCtx_setParameter(from->unpacker, ZSTD_d_windowLogMax, ARCHIVE_WINDOW_LOG);
    }
    return ready && read_totals(from, err) ? from : NULL;
}
