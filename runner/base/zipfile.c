/* The file may come from anyone: every count in it is checked before it is used. */
#include "base/zipfile.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/document.h"
#include "base/file.h"

enum {
    CHUNK = 65536,
    LONGEST_MARK = 40,
    ZIP_NAME_AT = 30, /* in an entry's header */
    ZIP_END_SIZE = 22 /* of the record that ends the archive */
};

/* Past these an archive is neither written nor read. docs/machines.md lists them. */
enum {
    ZIPFILE_FORMAT = 2,
    ZIPFILE_MAX_RECORDS = 4000000,
    ZIPFILE_MAX_LINE = 512 << 10,
    ZIPFILE_MAX_TEXT = 2000 << 20, /* of all lines */
    ZIPFILE_MAX_CONTENT_GB = 64
};

struct zipfile {
    const char *path;
    int descriptor;
    struct archive *unpacker;
    zipfile_totals left;
    long long unread; /* of the last record's content */
    bool in_entry, ended;
    size_t at, size; /* in `plain` */
    char plain[CHUNK], line[ZIPFILE_MAX_LINE];
};

/* Whether the totals are within the limits; `path` is for the message. */
static bool zipfile_within_limits(const zipfile_totals *totals, const char *path, error *err)
{
    const struct {
        long long amount, most, unit;
        const char *name;
    } limits[] = {
        {totals->records, ZIPFILE_MAX_RECORDS, 1, "cells and files"},
        {totals->text, ZIPFILE_MAX_TEXT, 1 << 20, "MB of records"},
        {totals->content, (long long)ZIPFILE_MAX_CONTENT_GB << 30, 1 << 30, "GB of files"}};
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

bool zipfile_damaged(const zipfile *from, const char *how, error *err)
{
    return error_set(err, STATUS_USAGE, "%s is damaged: %s; make or copy it again", from->path,
                     how);
}

static bool cannot_unpack(const zipfile *from, error *err)
{
    const char *said = archive_error_string(from->unpacker);
    errno = archive_errno(from->unpacker);
    return errno == EIO
               ? error_system(err, "cannot read %s", from->path)
               : zipfile_damaged(
                     from, !said || strcasestr(said, "truncated") ? "it is cut short" : said, err);
}

/* Unpacks until there is something in `plain`, or all is read and its checksums were right. */
static bool refill(zipfile *from, error *err)
{
    while (from->at == from->size && !from->ended) {
        struct archive_entry *entry = NULL;
        int code = from->in_entry ? ARCHIVE_OK : archive_read_next_header(from->unpacker, &entry);
        from->ended = code == ARCHIVE_EOF;
        la_ssize_t got = from->ended ? 0
                         : code >= ARCHIVE_WARN
                             ? archive_read_data(from->unpacker, from->plain, sizeof from->plain)
                             : -1;
        if (got < 0) {
            return cannot_unpack(from, err);
        }
        from->in_entry = got > 0;
        from->at = 0;
        from->size = (size_t)got;
    }
    return true;
}

static bool need_more(zipfile *from, error *err)
{
    return refill(from, err) &&
           (from->at < from->size || zipfile_damaged(from, "it holds less than it says", err));
}

/* With a negative descriptor the content is dropped. */
static bool pass_content(zipfile *from, int to, const char *name, error *err)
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

static json_t *read_record(size_t *length, arena *a, zipfile *from, error *err)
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
            zipfile_damaged(from,
                            text_format(a, "a record is longer than the %d KB that one may have",
                                        ZIPFILE_MAX_LINE >> 10),
                            err);
            return NULL;
        }
        memcpy(from->line + *length, start, size);
        *length += size;
        from->at += size;
    }
    json_t *record = document_own(a, json_loadb(from->line, *length, JSON_REJECT_DUPLICATES, NULL));
    return json_is_object(record) || zipfile_damaged(from, "a record is not a JSON object", err)
               ? record
               : NULL;
}

/* Negative unless the member is a whole number from 0 up. */
static long long count_in(const json_t *record, const char *key)
{
    const json_t *value = json_object_get(record, key);
    return json_is_integer(value) ? json_integer_value(value) : -1;
}

json_t *zipfile_next(arena *a, zipfile *from, error *err)
{
    size_t length = 0;
    json_t *record = pass_content(from, -1, NULL, err) ? read_record(&length, a, from, err) : NULL;
    if (!record) {
        return NULL;
    }
    long long size = json_object_get(record, "size") ? count_in(record, "size") : 0;
    if (from->left.records == 0 || (long long)length > from->left.text || size < 0 ||
        size > from->left.content) {
        zipfile_damaged(from, "it holds more than it says", err);
        return NULL;
    }
    from->left.records--;
    from->left.text -= (long long)length;
    from->left.content -= size;
    from->unread = size;
    return record;
}

zipfile_totals zipfile_left(const zipfile *from)
{
    return from->left;
}

bool zipfile_extract(zipfile *from, int parent, const char *name, unsigned mode, error *err)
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

bool zipfile_end(zipfile *from, error *err)
{
    return pass_content(from, -1, NULL, err) && refill(from, err) &&
           (from->ended || zipfile_damaged(from, "it holds more than it says", err));
}

static bool read_totals(zipfile *from, error *err)
{
    SCOPED_ARENA(a);
    size_t length = 0;
    const json_t *totals = read_record(&length, a, from, err);
    from->left = (zipfile_totals){count_in(totals, "records"), count_in(totals, "text"),
                                  count_in(totals, "content")};
    return totals &&
           ((from->left.records > 0 && from->left.text > 0 && from->left.content >= 0) ||
            zipfile_damaged(from, "it does not say how much it holds", err)) &&
           zipfile_within_limits(&from->left, from->path, err);
}

static void close_archive(void *object)
{
    zipfile *from = object;
    archive_read_free(from->unpacker);
    close(from->descriptor);
}

/* libarchive does not miss the end of a zip archive, and passes over what follows it. */
static bool check_zip_end(const zipfile *from, off_t size, error *err)
{
    char tail[CHUNK];
    ssize_t got = pread(from->descriptor, tail, sizeof tail, size > CHUNK ? size - CHUNK : 0);
    if (got < 0) {
        return error_system(err, "cannot read %s", from->path);
    }
    ssize_t at = got - ZIP_END_SIZE;
    while (at >= 0 && memcmp(tail + at, "PK\5\6", 4) != 0) {
        at--;
    }
    return (at >= 0 && at == got - ZIP_END_SIZE) ||
           zipfile_damaged(from, at < 0 ? "it is cut short" : "it holds more than it says", err);
}

/* Its format, or 0 for a file of another kind. `*start` is where the archive itself begins. */
static long format_of(off_t *start, int descriptor, const char *kind)
{
    SCOPED_ARENA(a);
    char head[ZIP_NAME_AT + LONGEST_MARK + 1] = {0};
    bool zipped = pread(descriptor, head, sizeof head - 1, 0) > 0 && text_starts(head, "PK\3\4");
    const char *opening = text_format(a, "cusweep %s ", kind);
    const char *mark = head + (zipped ? ZIP_NAME_AT : 0);
    char *end = NULL;
    long format = text_starts(mark, opening) ? strtol(mark + strlen(opening), &end, 10) : 0;
    *start = format > 0 && !zipped ? end + 1 - head : 0;
    return format > 0 && (zipped || *end == '\n') ? format : 0;
}

bool zipfile_is_kind(const char *path, const char *kind)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    off_t start = 0;
    bool is = descriptor >= 0 && format_of(&start, descriptor, kind) > 0;
    if (descriptor >= 0) {
        close(descriptor);
    }
    return is;
}

static bool begin(zipfile *from, off_t size, const char *kind, error *err)
{
    off_t start = 0;
    long format = format_of(&start, from->descriptor, kind);
    if (format < 1) {
        return error_set(err, STATUS_USAGE, "%s is not a cusweep %s; `cusweep export` writes one",
                         from->path, kind);
    }
    if (format > ZIPFILE_FORMAT) {
        return error_set(err, STATUS_USAGE,
                         "%s has format %ld, and this cusweep knows up to %d; use a newer cusweep",
                         from->path, format, ZIPFILE_FORMAT);
    }
    if (start > 0) {
        archive_read_support_filter_zstd(from->unpacker);
        archive_read_support_format_raw(from->unpacker);
    } else {
        archive_read_support_format_zip_streamable(from->unpacker);
    }
    lseek(from->descriptor, start, SEEK_SET);
    return (start > 0 || check_zip_end(from, size, err)) &&
           (archive_read_open_fd(from->unpacker, from->descriptor, CHUNK) == ARCHIVE_OK ||
            cannot_unpack(from, err));
}

zipfile *zipfile_open(arena *a, const char *path, const char *kind, error *err)
{
    zipfile *from = arena_alloc(a, 1, sizeof *from);
    from->path = text_copy(a, path);
    from->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (from->descriptor < 0) {
        error_describe_system(err, "cannot read %s", path);
        err->status = STATUS_USAGE;
        return NULL;
    }
    from->unpacker = archive_read_new();
    arena_defer(a, close_archive, from);
    struct stat info;
    bool ready =
        (from->unpacker || error_system(err, "cannot read %s", path)) &&
        ((fstat(from->descriptor, &info) == 0 && S_ISREG(info.st_mode)) ||
         error_set(err, STATUS_USAGE, "%s is not a plain file; name the %s itself", path, kind)) &&
        begin(from, info.st_size, kind, err);
    return ready && read_totals(from, err) ? from : NULL;
}

void zipfile_add(arena *a, zipfile_draft *draft, const json_t *record)
{
    LIST_ADD(a, draft, (zipfile_entry){.line = document_dump(a, record)});
}

void zipfile_add_file(arena *a, zipfile_draft *draft, json_t *record, const char *from,
                      long long size)
{
    json_object_set_new(record, "size", json_integer(size));
    LIST_ADD(a, draft,
             (zipfile_entry){document_dump(a, record), from,
                             text_copy(a, document_text(record, "path")), size});
    json_decref(record);
}

static bool add_up(zipfile_totals *out, const zipfile_draft *draft, const char *path, error *err)
{
    *out = (zipfile_totals){.records = (long long)draft->count};
    for (const zipfile_entry *entry = draft->items; entry < draft->items + draft->count; entry++) {
        if (strlen(entry->line) >= ZIPFILE_MAX_LINE) {
            return error_set(
                err, STATUS_NO_ANSWER,
                "cannot write %s: a record is longer than the %d KB that one may have: %.100s",
                path, ZIPFILE_MAX_LINE >> 10, entry->line);
        }
        out->text += (long long)strlen(entry->line) + 1;
        out->content += entry->size;
    }
    return zipfile_within_limits(out, path, err);
}

typedef struct {
    const char *path;
    struct archive *packer;
    error *err;
} writer;

static bool cannot_pack(const writer *w)
{
    errno = archive_errno(w->packer) > 0 ? archive_errno(w->packer) : EIO;
    return error_system(w->err, "cannot write %s", w->path);
}

static bool put(const writer *w, const void *data, size_t size)
{
    return archive_write_data(w->packer, data, size) == (la_ssize_t)size || cannot_pack(w);
}

static bool put_header(const writer *w, const char *name, long long size)
{
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, S_IFREG | 0644);
    archive_entry_set_size(entry, size);
    int code = archive_write_header(w->packer, entry);
    archive_entry_free(entry);
    return code >= ARCHIVE_WARN || cannot_pack(w);
}

static bool put_content(const writer *w, const zipfile_entry *entry)
{
    int from = open(entry->from, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    bool fine = (from >= 0 || error_system(w->err, "cannot read %s", entry->from)) &&
                put_header(w, entry->name, entry->size);
    for (long long left = entry->size; fine && left > 0;) {
        char chunk[CHUNK];
        errno = ENODATA; /* stands if the file has shrunk */
        ssize_t got = TEMP_FAILURE_RETRY(read(from, chunk, left < CHUNK ? (size_t)left : CHUNK));
        fine = got > 0 ? put(w, chunk, (size_t)got)
                       : error_system(w->err, "cannot read %s", entry->from);
        left -= got;
    }
    if (from >= 0) {
        close(from);
    }
    return fine;
}

/* The records from `*next` on, up to and with the first that has content. */
static bool put_records(const writer *w, const zipfile_draft *draft, size_t *next)
{
    SCOPED_ARENA(a);
    size_t first = *next;
    long long size = 0;
    do {
        size += (long long)strlen(draft->items[*next].line) + 1;
    } while (!draft->items[(*next)++].from && *next < draft->count);
    bool fine = put_header(w, text_format(a, "records/%zu.jsonl", first), size);
    for (size_t i = first; fine && i < *next; i++) {
        fine = put(w, draft->items[i].line, strlen(draft->items[i].line)) && put(w, "\n", 1);
    }
    return fine && (!draft->items[*next - 1].from || put_content(w, &draft->items[*next - 1]));
}

static bool put_all(const writer *w, int descriptor, const zipfile_draft *draft, const char *kind)
{
    SCOPED_ARENA(a);
    zipfile_totals totals;
    if (!add_up(&totals, draft, w->path, w->err)) {
        return false;
    }
    const char *first = text_format(a, "{\"records\":%lld,\"text\":%lld,\"content\":%lld}\n",
                                    totals.records, totals.text, totals.content);
    archive_write_set_format_zip(w->packer);
    archive_write_set_options(w->packer, "compression-level=1");
    archive_write_set_bytes_per_block(w->packer, CHUNK);
    archive_write_set_bytes_in_last_block(w->packer, 1);
    bool fine = (archive_write_open_fd(w->packer, descriptor) == ARCHIVE_OK || cannot_pack(w)) &&
                put_header(w, text_format(a, "cusweep %s %d", kind, ZIPFILE_FORMAT),
                           (long long)strlen(first)) &&
                put(w, first, strlen(first));
    for (size_t next = 0; fine && next < draft->count;) {
        fine = put_records(w, draft, &next);
    }
    return fine && (archive_write_close(w->packer) == ARCHIVE_OK || cannot_pack(w));
}

bool zipfile_write(const zipfile_draft *draft, const char *path, const char *kind, error *err)
{
    SCOPED_ARENA(a);
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode)) {
        return error_set(err, STATUS_USAGE, "%s is not a plain file; name one, such as part.bundle",
                         path);
    }
    const char *unfinished = text_format(a, "%s.%ld.tmp", path, (long)getpid());
    int descriptor = open(unfinished, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        return error_system(err, "cannot write %s", path);
    }
    const writer w = {path, archive_write_new(), err};
    bool fine = (w.packer || error_system(err, "cannot write %s", path)) &&
                put_all(&w, descriptor, draft, kind) &&
                ((fdatasync(descriptor) == 0 && rename(unfinished, path) == 0) ||
                 error_system(err, "cannot write %s", path));
    archive_write_free(w.packer);
    close(descriptor);
    if (!fine) {
        unlink(unfinished);
    }
    return fine;
}
