#include "toolchain/contents.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/document.h"
#include "base/file.h"

/* Lines of "SIZE PATH", and then LAST_LINE. */
#define LIST ".cusweep-files"
#define LAST_LINE "end\n"

typedef struct {
    arena *a;
    buffer lines;
} listing;

/* Python makes its compiled files again, and an installer adds to its history. */
static bool must_stay(const char *relative)
{
    return !text_ends(relative, ".pyc") && !text_starts(relative, ".") &&
           !text_equal(relative, "conda-meta/history") && !strchr(relative, '\n');
}

static bool add_line(void *context, const char *relative, const struct stat *info)
{
    listing *l = context;
    if (!S_ISDIR(info->st_mode) && must_stay(relative)) {
        buffer_print(l->a, &l->lines, "%lld %s\n", (long long)info->st_size, relative);
    }
    return true;
}

bool contents_record(const char *prefix, error *err)
{
    SCOPED_ARENA(a);
    listing l = {.a = a};
    folder_walk(prefix, add_line, &l);
    buffer_print(a, &l.lines, LAST_LINE);
    return file_write(path_join(a, prefix, LIST), l.lines.data, l.lines.size, err);
}

/* A negative size is not known. A file that cannot be looked at just now is not thereby damaged. */
static const char *damage_of(arena *a, const char *prefix, const char *relative, long long size)
{
    SCOPED_ARENA(scratch);
    struct stat info;
    if (lstat(path_join(scratch, prefix, relative), &info) != 0) {
        return errno == ENOENT || errno == ENOTDIR ? text_format(a, "%s is missing", relative)
                                                   : NULL;
    }
    return size < 0 || info.st_size == size ? NULL : text_format(a, "%s has changed", relative);
}

static const char *damage_by_records(arena *a, const char *prefix)
{
    const char *folder = path_join(a, prefix, "conda-meta");
    text_list names = folder_list(a, folder);
    const char *damage = names.count > 0 ? NULL : "conda-meta is missing";
    for (size_t i = 0; i < names.count && !damage; i++) {
        SCOPED_ARENA(one_package);
        error ignored;
        const char *path = path_join(one_package, folder, names.items[i]);
        text_list files =
            document_texts(one_package, document_read(one_package, path, &ignored), "files");
        for (size_t j = 0; j < files.count && !damage; j++) {
            damage = must_stay(files.items[j]) ? damage_of(a, prefix, files.items[j], -1) : NULL;
        }
    }
    return damage;
}

const char *contents_damage(arena *a, const char *prefix)
{
    SCOPED_ARENA(scratch);
    error ignored;
    const char *list = file_read(scratch, NULL, path_join(scratch, prefix, LIST), &ignored);
    if (!list || !text_ends(list, "\n" LAST_LINE)) {
        const char *damage = damage_by_records(a, prefix);
        if (!damage) {
            contents_record(prefix, &ignored);
        }
        return damage;
    }
    text_list lines = text_split(scratch, list, "\n");
    const char *damage = NULL;
    for (size_t i = 0; i + 1 < lines.count && !damage; i++) {
        char *rest = NULL;
        long long size = strtoll(lines.items[i], &rest, 10);
        damage = *rest == ' ' ? damage_of(a, prefix, rest + 1, size) : NULL;
    }
    return damage;
}
