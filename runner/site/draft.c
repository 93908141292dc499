/* Filling a draft. */
#include "site/draft.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/document.h"
#include "base/file.h"

#define SCRIPT_START "receive("
#define SCRIPT_END ");\n"

enum {
    LONGEST_SLUG = 120
};

/* NULL when the draft has failed. */
static const char *prepare(arena *a, draft *d, const char *name)
{
    const char *path = path_join(a, d->path, name);
    d->failed = d->failed || !folder_make(path_parent(a, path), d->err);
    return d->failed ? NULL : path;
}

/* Writes `text`, or else the content of the file `from`. */
static bool create(const char *path, const char *text, const char *from, error *err)
{
    int to = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (to < 0) {
        return error_system(err, "cannot write %s", path);
    }
    bool written =
        text ? file_put(to, text, strlen(text)) || error_system(err, "cannot write %s", path)
             : file_send(to, from, err);
    bool closed = close(to) == 0;
    return written && (closed || error_system(err, "cannot write %s", path));
}

void draft_put(draft *d, const char *name, const char *text)
{
    SCOPED_ARENA(a);
    const char *path = prepare(a, d, name);
    d->failed = !path || !create(path, text, NULL, d->err);
}

void draft_copy(draft *d, const char *name, const char *path)
{
    SCOPED_ARENA(a);
    const char *to = prepare(a, d, name);
    d->failed = !to || !(linkat(AT_FDCWD, path, AT_FDCWD, to, AT_SYMLINK_FOLLOW) == 0 ||
                         create(to, NULL, path, d->err));
}

void draft_alias(draft *d, const char *name, const char *same)
{
    SCOPED_ARENA(a);
    draft_copy(d, name, path_join(a, d->path, same));
}

void draft_put_script(draft *d, const char *name, const char *literal)
{
    SCOPED_ARENA(a);
    buffer script = {0};
    buffer_add(a, &script, SCRIPT_START, strlen(SCRIPT_START));
    buffer_add(a, &script, literal, strlen(literal));
    buffer_add(a, &script, SCRIPT_END, strlen(SCRIPT_END));
    draft_put(d, name, script.data);
}

json_t *draft_recall(arena *a, const draft *d, const char *name)
{
    SCOPED_ARENA(scratch);
    error ignored;
    const char *script =
        d->old_stamps ? file_read(scratch, NULL, path_join(scratch, d->folder, name), &ignored)
                      : NULL;
    return script && text_starts(script, SCRIPT_START)
               ? document_own(
                     a, json_loads(script + strlen(SCRIPT_START), JSON_DISABLE_EOF_CHECK, NULL))
               : NULL;
}

bool draft_keep(draft *d, const text_list *names)
{
    SCOPED_ARENA(a);
    for (size_t i = 0; i < names->count; i++) {
        /* A power cut can leave a file that was renamed but never filled. */
        struct stat info;
        if (stat(path_join(a, d->folder, names->items[i]), &info) != 0 || info.st_size == 0) {
            return false;
        }
    }
    for (size_t i = 0; i < names->count; i++) {
        draft_copy(d, names->items[i], path_join(a, d->folder, names->items[i]));
    }
    return true;
}

bool draft_keep_stamped(draft *d, const text_list *names, const char *stamp, bool allowed)
{
    document_set_text(d->stamps, names->items[0], stamp);
    return allowed && stamp && text_equal(stamp, document_text(d->old_stamps, names->items[0])) &&
           draft_keep(d, names);
}

const char *draft_slug(arena *a, const char *text)
{
    char *slug = text_slice(a, text, strnlen(text, LONGEST_SLUG));
    for (char *at = slug; *at; at++) {
        /* GitHub Pages hides a name that starts with a dot or an underscore. */
        if (!isalnum((unsigned char)*at) && (at == slug || !strchr("._+=-", *at))) {
            *at = '-';
        }
    }
    return *slug && text_equal(slug, text) ? slug
                                           : text_format(a, "%s-%.10s", slug, digest_text(a, text));
}
