#include "job/place.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "job/failure.h"
#include "job/log.h"

enum {
    LINES_BEFORE = 12,
    LINES_AFTER = 60
};

typedef struct {
    const char *file;
    long line;
} place;

/* A compiler names a file from its own folder, so the one file that ends in that way is meant. */
static const char *file_meant(arena *a, const evidence *e, const char *named)
{
    const char *inside = *named == '/' ? strstr(named, "/" WORK_SOURCE "/") : NULL;
    for (const char *at = inside; at; at = strstr(at + 1, "/" WORK_SOURCE "/")) {
        const char *path = path_absolute(a, "/", at) + 1;
        if (json_object_get(e->before, path)) {
            return path;
        }
    }
    if (*named == '/') {
        return NULL;
    }
    const char *ending = path_absolute(a, "/", named);
    const char *usual[] = {text_format(a, WORK_SOURCE "/%s%s", e->order->source.subdir, ending),
                           text_format(a, WORK_SOURCE "%s", ending)};
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (json_object_get(e->before, usual[i])) {
            return usual[i];
        }
    }
    json_t *files = (json_t *)e->before;
    const char *found = NULL;
    for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at)) {
        if (text_ends(json_object_iter_key(at), ending)) {
            if (found) {
                return NULL;
            }
            found = json_object_iter_key(at);
        }
    }
    return found;
}

/* FILE(12) and FILE:12, with which a line may start and whose name may have spaces; Python's
 * "FILE", line 12; and nvcc's line 12 of FILE. */
static place place_in(arena *a, const evidence *e, const char *line)
{
    for (const char *at = line; (at = strpbrk(at, "0123456789")); at += strspn(at, "0123456789")) {
        char *after = NULL;
        long number = strtol(at, &after, 10);
        const char *before = text_slice(a, line, (size_t)(at - line));
        size_t size =
            strlen(before) - (text_ends(before, "\", line ") ? strlen("\", line ")
                              : text_ends(before, ":") || text_ends(before, "(") ? 1
                                                                                 : strlen(before));
        const char *name = text_starts(after, " of ") ? text_trim(a, after + strlen(" of "))
                                                      : text_slice(a, line, size);
        for (; number > 0 && name && *name;
             name = strpbrk(name, " \"") ? strpbrk(name, " \"") + 1 : NULL) {
            const char *file = file_meant(a, e, name);
            if (file) {
                return (place){file, number};
            }
        }
    }
    return (place){0};
}

/* An error in a library's header comes with the lines that lead there from the project's code. */
static place place_around(arena *a, const evidence *e, long evidence_line)
{
    SCOPED_ARENA(scratch);
    place found = {0};
    for (log_reader *log = log_open(scratch, e->order->log);
         log_next(log) && log->number <= evidence_line + LINES_AFTER;) {
        const char *line = log->line;
        bool later = log->number > evidence_line;
        if (later && (found.file || strstr(line, "error"))) {
            break;
        }
        bool leads = strstr(line, "from ") || strstr(line, " at line ") ||
                     strstr(line, "requested here") || strstr(line, "File \"") ||
                     strstr(line, "CMake Error at ");
        if (leads && log->number >= evidence_line - LINES_BEFORE && strlen(line) < BUFSIZ) {
            const place here = place_in(a, e, line);
            found = here.file ? here : found;
        }
    }
    return found;
}

void place_failure(result *r, arena *a, const evidence *e)
{
    if (!e->before || !r->evidence ||
        (r->verdict != VERDICT_FAIL && r->verdict != VERDICT_UNPROVEN)) {
        return;
    }
    place found = place_in(a, e, r->evidence);
    found = found.file || !r->line ? found : place_around(a, e, r->line);
    /* ptxas, for one, names no line of the source. */
    if (!found.file && r->line && r->stage == STAGE_BUILD) {
        found.file = failure_rejected_source(e);
    }
    r->file = found.file ? proof_shown_path(found.file) : NULL;
    r->file_line = found.line;
}
