#include "site/logs.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/document.h"
#include "base/file.h"
#include "store/masked.h"

enum {
    PIECE_BYTES = 256 * 1024,
    PIECE_LINES = 1000,
    LINE_BYTES = 8 * 1024 /* the rest of a longer line is in the plain text only */
};

site_logs logs_open(arena *a, draft *d, const char *state)
{
    return (site_logs){d, state, draft_recall(a, d, DRAFT_LOG_INDEX),
                       document_own(a, json_object()), masked_known(a, state)};
}

static const char *piece_path(arena *a, const char *name, size_t index)
{
    return text_format(a, "logs/%s.%zu.js", name, index);
}

/* Each byte becomes one character of a JavaScript string; the page decodes them as UTF-8. */
static char *put_byte(char *out, int byte)
{
    static const char digits[] = "0123456789abcdef";
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
        *out++ = (char)byte;
        return out;
    }
    *out++ = '\\';
    *out++ = 'x';
    *out++ = digits[byte / 16];
    *out++ = digits[byte % 16];
    return out;
}

/* Returns the end of what it wrote, which is `out` when no line is left. */
static char *put_line(char *out, FILE *from)
{
    size_t size = 0;
    int byte = 0;
    while ((byte = getc_unlocked(from)) != EOF && byte != '\n') {
        out = size++ < LINE_BYTES ? put_byte(out, byte) : out;
    }
    if (size > LINE_BYTES) {
        out += sprintf(out, " [and %zu more bytes]", size - LINE_BYTES);
    }
    return size > 0 || byte == '\n' ? put_byte(out, '\n') : out;
}

/* Returns the first line of each piece, and the line after the last. */
static json_t *cut(draft *d, const char *name, FILE *from)
{
    SCOPED_ARENA(a);
    char piece[PIECE_BYTES + 5 * LINE_BYTES];
    json_t *starts = json_pack("[i]", 1);
    for (json_int_t line = 1; !feof(from) && !ferror(from) && !d->failed;) {
        char *end = stpcpy(piece, "\"");
        json_int_t first = line;
        for (char *next; line - first < PIECE_LINES && end - piece < PIECE_BYTES &&
                         (next = put_line(end, from)) != end;
             line++) {
            end = next;
        }
        if (line > first) {
            stpcpy(end, "\"");
            draft_put_script(d, piece_path(a, name, json_array_size(starts) - 1), piece);
            json_array_append_new(starts, json_integer(line));
        }
    }
    return starts;
}

static bool keep(site_logs *logs, const char *log, const char *name, const char *stamp)
{
    SCOPED_ARENA(a);
    json_t *old = json_object_get(logs->old, log);
    text_list files = {0};
    text_list_add(a, &files, text_format(a, "logs/%s.txt", name));
    for (size_t i = 0; i + 1 < json_array_size(json_object_get(old, "starts")); i++) {
        text_list_add(a, &files, piece_path(a, name, i));
    }
    return text_equal(document_text(old, "stamp"), stamp) && draft_keep(logs->d, &files) &&
           json_object_set(logs->index, log, old) == 0;
}

void logs_add(site_logs *logs, const char *log, long long *room)
{
    SCOPED_ARENA(a);
    const char *path = path_absolute(a, logs->state, log);
    const char *below = path_below(path, path_absolute(a, logs->state, "logs"));
    struct stat info;
    /* A log that is gone must not cost the page. */
    if (json_object_get(logs->index, log) || !below || stat(path, &info) != 0 ||
        !S_ISREG(info.st_mode) || (room && info.st_size > *room)) {
        return;
    }
    if (room) {
        *room -= info.st_size;
    }
    size_t stem = strlen(below) - (text_ends(below, ".log") ? strlen(".log") : 0);
    const char *name = draft_slug(a, text_replace(a, text_slice(a, below, stem), "/", "-"));
    const char *stamp = text_format(a, "%lld %lld.%ld", (long long)info.st_size,
                                    (long long)info.st_mtim.tv_sec, info.st_mtim.tv_nsec);
    error unread;
    path = keep(logs, log, name, stamp) ? NULL : masked_log(a, &logs->secrets, path, &unread);
    FILE *from = path ? fopen(path, "re") : NULL;
    if (from) {
        /* Browsers show .txt, and download .log. */
        draft_copy(logs->d, text_format(a, "logs/%s.txt", name), path);
        json_object_set_new(logs->index, log,
                            json_pack("{ss sI ss so}", "name", name, "size",
                                      (json_int_t)info.st_size, "stamp", stamp, "starts",
                                      cut(logs->d, name, from)));
        fclose(from);
    }
}

void logs_close(site_logs *logs)
{
    SCOPED_ARENA(a);
    draft_put_script(logs->d, DRAFT_LOG_INDEX, document_dump(a, logs->index));
}

const char *logs_href(arena *a, const site_logs *logs, const char *root, const char *log)
{
    const char *name =
        logs && log ? document_text(json_object_get(logs->index, log), "name") : NULL;
    return name ? text_format(a, "%slogs/%s.txt", root, name) : NULL;
}
