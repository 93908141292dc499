#include "toolchain/contents.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "toolchain/records.h"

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

/* False where it cannot be looked at, which may be just now and is then no damage. */
static bool look_at(struct stat *info, const char **damage, arena *a, const char *prefix,
                    const char *relative)
{
    SCOPED_ARENA(scratch);
    if (lstat(path_join(scratch, prefix, relative), info) == 0) {
        return true;
    }
    *damage =
        errno == ENOENT || errno == ENOTDIR ? text_format(a, "%s is missing", relative) : NULL;
    return false;
}

static const char *changed(arena *a, const char *relative)
{
    return text_format(a, "%s has changed", relative);
}

/* With `linked`, only the files that are hard links count, and none needs to be there. */
static const char *damage_by_records(arena *a, const char *prefix, bool linked)
{
    SCOPED_ARENA(scratch);
    const records r = records_read(scratch, prefix);
    const char *damage = r.files.count > 0 || linked ? NULL : "conda-meta is missing";
    for (size_t i = 0; i < r.files.count && !damage; i++) {
        const char *relative = r.files.items[i];
        const char *ignored = NULL;
        struct stat info;
        if (must_stay(relative) &&
            look_at(&info, linked ? &ignored : &damage, a, prefix, relative) &&
            (!linked || info.st_nlink > 1) && records_altered(&r, relative, &info)) {
            damage = changed(a, relative);
        }
    }
    return damage;
}

const char *contents_inherited_damage(arena *a, const char *prefix)
{
    return damage_by_records(a, prefix, true);
}

static bool is_later(struct timespec one, struct timespec other)
{
    return one.tv_sec != other.tv_sec ? one.tv_sec > other.tv_sec : one.tv_nsec > other.tv_nsec;
}

const char *contents_damage(arena *a, const char *prefix)
{
    SCOPED_ARENA(scratch);
    error ignored;
    struct stat listed;
    const char *path = path_join(scratch, prefix, LIST);
    const char *list = stat(path, &listed) == 0 ? file_read(scratch, NULL, path, &ignored) : NULL;
    if (!list || !text_ends(list, "\n" LAST_LINE)) {
        const char *damage = damage_by_records(a, prefix, false);
        if (!damage) {
            contents_record(prefix, &ignored);
        }
        return damage;
    }
    text_list lines = text_split(scratch, list, "\n");
    records r = {0};
    const char *damage = NULL;
    for (size_t i = 0; i + 1 < lines.count && !damage; i++) {
        char *rest = NULL;
        long long size = strtoll(lines.items[i], &rest, 10);
        struct stat info;
        if (*rest != ' ' || !look_at(&info, &damage, a, prefix, rest + 1)) {
            continue;
        }
        bool written = is_later(info.st_mtim, listed.st_mtim);
        if (written && !r.prefix) {
            r = records_read(scratch, prefix);
        }
        if (info.st_size != size || (written && records_altered(&r, rest + 1, &info))) {
            damage = changed(a, rest + 1);
        }
    }
    /* They were only touched or copied, and need not be read again. */
    if (r.prefix && !damage) {
        file_write(path, list, strlen(list), &ignored);
    }
    return damage;
}
