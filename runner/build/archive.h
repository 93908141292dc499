/* The container of bundles and of kept builds. Its first line is "cusweep KIND FORMAT". One zstd
 * frame with a checksum follows, which holds JSON objects, one on each line. The first says how
 * much is to come. One that has a "size" is followed by that many bytes of content. */
#ifndef CUSWEEP_BUILD_ARCHIVE_H
#define CUSWEEP_BUILD_ARCHIVE_H

#include <jansson.h>

#include "base/arena.h"
#include "base/error.h"

/* Past these an archive is neither written nor read. docs/shards.md lists them. */
enum {
    ARCHIVE_FORMAT = 1,
    ARCHIVE_MAX_RECORDS = 4000000,
    ARCHIVE_MAX_LINE = 512 << 10,
    ARCHIVE_MAX_TEXT = 2000 << 20, /* of all lines */
    ARCHIVE_MAX_CONTENT_GB = 64,
    ARCHIVE_WINDOW_LOG = 23 /* what unpacking may hold in memory */
};

typedef struct {
    long long records, text, content;
} archive_totals;

/* Whether the totals are within the limits; `path` is for the message. */
bool archive_within_limits(const archive_totals *totals, const char *path, error *err);

/* Whether a path is relative, and has no part that is empty, "." or "..". */
bool archive_is_inside(const char *path);

typedef struct {
    const char *line;
    const char *from; /* the file with its content, or NULL */
    long long size;
} archive_entry;

/* What is to be written. Starts as {0}. */
typedef struct {
    archive_entry *items;
    size_t count;
} archive_draft;

void archive_add(arena *a, archive_draft *draft, const json_t *record);

/* Takes the reference to `record`, and gives it the size. */
void archive_add_file(arena *a, archive_draft *draft, json_t *record, const char *from,
                      long long size);

/* Replaces the file atomically. Content is streamed. */
bool archive_write(const archive_draft *draft, const char *path, const char *kind, error *err);

typedef struct archive archive;

/* Open until the arena is freed. What is wrong with the file is STATUS_USAGE. NULL on failure. */
archive *archive_open(arena *a, const char *path, const char *kind, error *err);

/* What has not been read yet. */
archive_totals archive_left(const archive *from);

/* The next record, which belongs to `a`; unread content is skipped. NULL on failure. */
json_t *archive_next(arena *a, archive *from, error *err);

/* Writes the content of the last record to a file that it makes, in the folder `parent`. */
bool archive_extract(archive *from, int parent, const char *name, unsigned mode, error *err);

/* To be called when no record is left. Only its success shows that what was read is undamaged. */
bool archive_end(archive *from, error *err);

/* Says that the archive is damaged, and how. Returns false. */
bool archive_damaged(const archive *from, const char *how, error *err);

#endif
