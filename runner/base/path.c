#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"

char *path_join(arena *a, const char *folder, const char *name)
{
    if (name[0] == '/' || !*folder) {
        return text_copy(a, name);
    }
    return text_format(a, "%s%s%s", folder, text_ends(folder, "/") || !*name ? "" : "/", name);
}

char *path_parent(arena *a, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash) {
        return text_copy(a, ".");
    }
    return text_slice(a, path, slash == path ? 1 : (size_t)(slash - path));
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_absolute(arena *a, const char *base, const char *path)
{
    char here[PATH_MAX];
    const char *whole = path_join(a, base ? base : "", path);
    if (whole[0] != '/' && getcwd(here, sizeof here)) {
        whole = path_join(a, here, whole);
    }
    text_list parts = text_split(a, whole, "/");
    size_t kept = 0;
    for (size_t i = 0; i < parts.count; i++) {
        if (text_equal(parts.items[i], "..")) {
            kept -= kept > 0;
        } else if (!text_equal(parts.items[i], ".")) {
            parts.items[kept++] = parts.items[i];
        }
    }
    parts.count = kept;
    return text_format(a, "/%s", text_list_join(a, &parts, "/"));
}

char *path_real(arena *a, const char *path)
{
    char resolved[PATH_MAX];
    return text_copy(a, realpath(path, resolved));
}

char *path_link(arena *a, const char *path)
{
    char text[PATH_MAX];
    ssize_t size = readlink(path, text, sizeof text);
    return size > 0 ? text_slice(a, text, (size_t)size) : NULL;
}

const char *path_below(const char *path, const char *folder)
{
    if (!text_starts(path, folder)) {
        return NULL;
    }
    const char *rest = path + strlen(folder);
    if (*rest == '/') {
        return rest + 1;
    }
    return !*rest || text_ends(folder, "/") ? rest : NULL;
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool path_is_folder(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool path_is_program(const char *path)
{
    return access(path, X_OK) == 0 && !path_is_folder(path);
}

char *path_find_program(arena *a, const char *name, const char *search)
{
    if (strchr(name, '/')) {
        return path_is_program(name) ? path_absolute(a, NULL, name) : NULL;
    }
    search = search ? search : getenv("PATH");
    text_list folders = text_split(a, search ? search : "/usr/bin:/bin", ":");
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = path_join(a, folders.items[i], name);
        if (path_is_program(path)) {
            return path_absolute(a, NULL, path);
        }
    }
    return NULL;
}

text_list path_glob(arena *a, const char *pattern)
{
    text_list paths = {0};
    glob_t found;
    if (glob(pattern, 0, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++) {
            text_list_add(a, &paths, text_copy(a, found.gl_pathv[i]));
        }
        globfree(&found);
    }
    return paths;
}

bool path_is_inside(const char *path)
{
    SCOPED_ARENA(a);
    return path && *path && strlen(path) <= 4000 &&
           text_equal(path_absolute(a, "/", path) + 1, path);
}
