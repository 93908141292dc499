#include "source/snapshot.h"

#include <limits.h>
#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "source/library.h"

typedef struct {
    const mirror *m;
    const snapshot_spec *spec;
    error *err;
} walk;

/* One entry of a tree. A mode of GIT_FILEMODE_UNREADABLE leaves it out. */
typedef struct {
    git_oid id;
    git_filemode_t mode;
} stored;

static bool is_wanted(arena *a, const snapshot_spec *spec, const char *path, bool is_folder)
{
    size_t position = 0;
    int ignored = 0;
    if (!spec->repo) {
        return true;
    }
    if (is_folder) {
        path = text_format(a, "%s/", path);
    }
    bool tracked = is_folder ? git_index_find_prefix(&position, spec->index, path) == 0
                             : git_index_find(&position, spec->index, path) == 0;
    return tracked || git_ignore_path_is_ignored(&ignored, spec->repo, path) < 0 || !ignored;
}

static bool store_file(stored *out, const walk *w, const char *path, const struct stat *info)
{
    out->mode = info->st_mode & S_IXUSR ? GIT_FILEMODE_BLOB_EXECUTABLE : GIT_FILEMODE_BLOB;
    return mirror_add_file(&out->id, w->m, path) || library_error(w->err, "cannot copy %s", path);
}

static bool store_link(stored *out, const walk *w, const char *path)
{
    char target[PATH_MAX];
    ssize_t size = readlink(path, target, sizeof target);
    if (size < 0) {
        return error_system(w->err, "cannot read the link %s", path);
    }
    out->mode = GIT_FILEMODE_LINK;
    return git_blob_create_from_buffer(&out->id, w->m->repo, target, (size_t)size) == 0 ||
           library_error(w->err, "cannot copy %s", path);
}

static bool store_folder(stored *out, const walk *w, const char *relative);

static bool store_entry(stored *out, const walk *w, const char *relative)
{
    SCOPED_ARENA(scratch);
    const char *path = path_join(scratch, w->spec->root, relative);
    struct stat info;
    if (strcasecmp(path_name(relative), ".git") == 0 || text_list_has(w->spec->skipped, path)) {
        return true;
    }
    if (lstat(path, &info) != 0) {
        return error_system(w->err, "cannot read %s", path);
    }
    for (size_t i = 0; S_ISDIR(info.st_mode) && i < w->spec->submodules.count; i++) {
        if (text_equal(w->spec->submodules.items[i].path, relative)) {
            *out = (stored){w->spec->submodules.items[i].id, GIT_FILEMODE_COMMIT};
            return true;
        }
    }
    if (!is_wanted(scratch, w->spec, relative, S_ISDIR(info.st_mode))) {
        return true;
    }
    if (S_ISDIR(info.st_mode)) {
        return store_folder(out, w, relative);
    }
    if (S_ISLNK(info.st_mode)) {
        return store_link(out, w, path);
    }
    return !S_ISREG(info.st_mode) || store_file(out, w, path, &info);
}

static bool store_folder(stored *out, const walk *w, const char *relative)
{
    SCOPED_ARENA(scratch);
    SCOPED(treebuilder, builder);
    const char *path = path_join(scratch, w->spec->root, relative);
    if (access(path, R_OK | X_OK) != 0) {
        return error_system(w->err, "cannot read %s", path);
    }
    text_list names = folder_list(scratch, path);
    int code = git_treebuilder_new(&builder, w->m->repo, NULL);
    for (size_t i = 0; code == 0 && i < names.count; i++) {
        stored child = {0};
        if (!store_entry(&child, w, path_join(scratch, relative, names.items[i]))) {
            return false;
        }
        if (child.mode != GIT_FILEMODE_UNREADABLE) {
            code = git_treebuilder_insert(NULL, builder, names.items[i], &child.id, child.mode);
        }
    }
    if (code < 0 || git_treebuilder_write(&out->id, builder) < 0) {
        return library_error(w->err, "cannot copy %s", path);
    }
    /* Git has no empty folders, and a clean worktree must get the tree of its commit. */
    bool vanishes = w->spec->repo && git_treebuilder_entrycount(builder) == 0;
    out->mode = vanishes ? GIT_FILEMODE_UNREADABLE : GIT_FILEMODE_TREE;
    return true;
}

bool snapshot_take(git_oid *tree, const mirror *m, const snapshot_spec *spec, error *err)
{
    stored top = {0};
    bool taken = store_folder(&top, &(walk){m, spec, err}, "");
    *tree = top.id;
    return taken;
}
