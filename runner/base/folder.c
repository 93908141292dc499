#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"

enum {
    DEEPEST = 64
};

bool folder_make(const char *path, error *err)
{
    SCOPED_ARENA(scratch);
    if (path_is_folder(path)) {
        return true;
    }
    const char *parent = path_parent(scratch, path);
    if (!text_equal(parent, path) && !folder_make(parent, err)) {
        return false;
    }
    if (mkdir(path, 0777) == 0 || (errno == EEXIST && path_is_folder(path))) {
        return true;
    }
    return error_system(err, "cannot make the folder %s", path);
}

static bool is_dots(const char *name)
{
    return text_equal(name, ".") || text_equal(name, "..");
}

typedef struct {
    int top;     /* the folder that is being removed */
    bool lifted; /* it has new entries */
    int failure; /* the first errno: those after it only say that a folder is not empty */
} removal;

static void note_failure(removal *r, bool succeeded)
{
    r->failure = r->failure || succeeded ? r->failure : errno;
}

/* Each level holds a descriptor, so what lies deeper is moved to the top and removed from there. */
static void lift(removal *r, int parent, const struct dirent *entry)
{
    char name[32];
    snprintf(name, sizeof name, ".deep-%llx", (unsigned long long)entry->d_ino);
    bool moved = renameat(parent, entry->d_name, r->top, name) == 0;
    note_failure(r, moved);
    r->lifted |= moved;
}

/* True for a folder, which stays, and is made writable. */
static bool remove_unless_folder(removal *r, int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0 || errno == ENOENT) {
        return false;
    }
    bool is_folder = errno == EISDIR;
    note_failure(r, is_folder);
    if (is_folder) {
        /* If this fails, so does the removal of an entry, which is reported. */
        (void)!fchmodat(parent, name, 0700, 0);
    }
    return is_folder;
}

static void remove_folder(removal *r, int parent, const char *name, int depth);

static void remove_entries(removal *r, DIR *folder, int depth)
{
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (is_dots(entry->d_name) || !remove_unless_folder(r, dirfd(folder), entry->d_name)) {
            continue;
        }
        if (depth < DEEPEST) {
            remove_folder(r, dirfd(folder), entry->d_name, depth + 1);
        } else {
            lift(r, dirfd(folder), entry);
        }
    }
}

/* Goes by descriptors, so that neither a link nor a path longer than PATH_MAX gets in the way. */
static void remove_folder(removal *r, int parent, const char *name, int depth)
{
    int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!folder) {
        note_failure(r, errno == ENOENT);
        if (descriptor >= 0) {
            close(descriptor);
        }
        return;
    }
    r->top = depth == 0 ? descriptor : r->top;
    remove_entries(r, folder, depth);
    while (depth == 0 && r->lifted && !r->failure) {
        r->lifted = false;
        rewinddir(folder);
        remove_entries(r, folder, depth);
    }
    closedir(folder);
    note_failure(r, unlinkat(parent, name, AT_REMOVEDIR) == 0 || errno == ENOENT);
}

bool folder_remove(const char *path, error *err)
{
    removal r = {0};
    if (remove_unless_folder(&r, AT_FDCWD, path)) {
        remove_folder(&r, AT_FDCWD, path, 0);
    }
    errno = r.failure;
    return !r.failure || error_system(err, "cannot remove %s", path);
}

static void remove_temporary(void *path)
{
    error ignored;
    folder_remove(path, &ignored);
}

char *folder_temporary(arena *a, error *err)
{
    const char *parent = getenv("TMPDIR");
    char *path = path_absolute(a, parent && *parent ? parent : "/tmp", "cusweep-XXXXXX");
    if (!mkdtemp(path)) {
        error_describe_system(err, "cannot make a folder in %s", path_parent(a, path));
        return NULL;
    }
    arena_defer(a, remove_temporary, path);
    return path;
}

text_list folder_list(arena *a, const char *path)
{
    text_list names = {0};
    DIR *folder = opendir(path);
    if (!folder) {
        return names;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (!is_dots(entry->d_name)) {
            text_list_add(a, &names, text_copy(a, entry->d_name));
        }
    }
    closedir(folder);
    text_list_sort(&names);
    return names;
}

static void walk_below(const char *root, const char *folder, folder_visitor *visit, void *context)
{
    SCOPED_ARENA(scratch);
    text_list names = folder_list(scratch, path_join(scratch, root, folder));
    for (size_t i = 0; i < names.count; i++) {
        const char *relative = path_join(scratch, folder, names.items[i]);
        struct stat info;
        if (lstat(path_join(scratch, root, relative), &info) == 0 &&
            visit(context, relative, &info) && S_ISDIR(info.st_mode)) {
            walk_below(root, relative, visit, context);
        }
    }
}

void folder_walk(const char *root, folder_visitor *visit, void *context)
{
    walk_below(root, "", visit, context);
}
