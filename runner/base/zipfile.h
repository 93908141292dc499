/* The container of bundles and of kept builds: a zip archive whose first entry is named
 * "cusweep KIND FORMAT". Its entries, one after the other, are JSON objects, one on each line. The
 * first says how much is to come. One that has a "size" is followed by that many bytes of content,
 * which are an entry of their own. In format 1 that name is a line, and the rest one zstd frame. */
#ifndef CUSWEEP_BASE_ZIPFILE_H
#define CUSWEEP_BASE_ZIPFILE_H

#include <jansson.h>

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    long long records, text, content;
} zipfile_totals;

typedef struct {
    const char *line;
    const char *from, *name; /* the file with its content, and its entry; or NULL */
    long long size;
} zipfile_entry;

/* What is to be written. Starts as {0}. */
typedef struct {
    zipfile_entry *items;
    size_t count;
} zipfile_draft;

void zipfile_add(arena *a, zipfile_draft *draft, const json_t *record);

/* Takes the reference to `record`, and gives it the size. */
void zipfile_add_file(arena *a, zipfile_draft *draft, json_t *record, const char *from,
                      long long size);

/* Replaces the file atomically. Content is streamed. */
bool zipfile_write(const zipfile_draft *draft, const char *path, const char *kind, error *err);

typedef struct zipfile zipfile;

/* Whether a file starts as one of this kind does. */
bool zipfile_is_kind(const char *path, const char *kind);

/* Open until the arena is freed. What is wrong with the file is STATUS_USAGE. NULL on failure. */
zipfile *zipfile_open(arena *a, const char *path, const char *kind, error *err);

/* What has not been read yet. */
zipfile_totals zipfile_left(const zipfile *from);

/* The next record, which belongs to `a`; unread content is skipped. NULL on failure. */
json_t *zipfile_next(arena *a, zipfile *from, error *err);

/* Writes the content of the last record to a file that it makes, in the folder `parent`. */
bool zipfile_extract(zipfile *from, int parent, const char *name, unsigned mode, error *err);

/* To be called when no record is left. Only its success shows that what was read is undamaged. */
bool zipfile_end(zipfile *from, error *err);

/* Says that the archive is damaged, and how. Returns false. */
bool zipfile_damaged(const zipfile *from, const char *how, error *err);

#endif
