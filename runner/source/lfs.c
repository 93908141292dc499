#include "source/lfs.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "source/library.h"
#include "source/local.h"

/* What Git LFS leaves in the place of a file whose content it has not fetched. */

enum {
    LARGEST_POINTER = 1024
};

bool lfs_is_pointer(const char *content, size_t size)
{
    static const char start[] = "version https://git-lfs.github.com/spec/";
    return size >= strlen(start) && size <= LARGEST_POINTER &&
           memcmp(content, start, strlen(start)) == 0;
}

bool lfs_file_is_pointer(const char *path)
{
    SCOPED_ARENA(a);
    struct stat info;
    error unread;
    size_t size = 0;
    bool small =
        lstat(path, &info) == 0 && S_ISREG(info.st_mode) && info.st_size <= LARGEST_POINTER;
    const char *content = small ? file_read(a, &size, path, &unread) : NULL;
    return content && lfs_is_pointer(content, size);
}

enum {
    DIGEST_DIGITS = 64
};

/* The whole file that a pointer names, in a clone's store; or NULL. */
static const char *stored_file(arena *a, const char *store, const git_blob *blob)
{
    const char *pointer = text_slice(a, git_blob_rawcontent(blob), (size_t)git_blob_rawsize(blob));
    const char *digest = text_after(a, pointer, "\noid sha256:", "\r\n");
    const char *size = text_after(a, pointer, "\nsize ", "\r\n");
    if (!digest || !size || digest[strspn(digest, "0123456789abcdef")] ||
        strlen(digest) != DIGEST_DIGITS) {
        return NULL;
    }
    const char *path = text_format(a, "%s/objects/%.2s/%.2s/%s", store, digest, digest + 2, digest);
    struct stat info;
    bool whole =
        lstat(path, &info) == 0 && S_ISREG(info.st_mode) && info.st_size == strtoll(size, NULL, 10);
    return whole ? path : NULL;
}

/* 1 when it has filled in `out`, 0 when the content is not there, and below that on failure. */
static int take_content(git_tree_update *out, const mirror *m, const git_tree *top,
                        const char *store)
{
    SCOPED_ARENA(a);
    SCOPED(tree_entry, e);
    SCOPED(blob, blob);
    if (git_tree_entry_bypath(&e, top, out->path) < 0 ||
        git_blob_lookup(&blob, m->repo, git_tree_entry_id(e)) < 0) {
        return -1;
    }
    const char *file = stored_file(a, store, blob);
    out->filemode = git_tree_entry_filemode(e);
    return !file ? 0 : mirror_add_file(&out->id, m, file) ? 1 : -1;
}

bool lfs_fill(git_oid *tree, text_list *pointers, const mirror *m, git_repository *clone,
              error *err)
{
    SCOPED_ARENA(a);
    SCOPED(tree, top);
    const char *named = local_setting(a, clone, "lfs.storage");
    const char *store = path_join(a, local_identity(a, clone), named ? named : "lfs");
    git_tree_update *updates = arena_alloc(a, pointers->count, sizeof *updates);
    size_t filled = 0;
    int code = git_tree_lookup(&top, m->repo, tree);
    for (size_t i = 0; code >= 0 && i < pointers->count; i++) {
        updates[filled] =
            (git_tree_update){.action = GIT_TREE_UPDATE_UPSERT, .path = pointers->items[i]};
        code = take_content(&updates[filled], m, top, store);
        filled += code > 0;
        if (code == 0) {
            pointers->items[i - filled] = pointers->items[i];
        }
    }
    pointers->count -= filled;
    pointers->items[pointers->count] = NULL;
    return (code >= 0 && git_tree_create_updated(tree, m->repo, top, filled, updates) == 0) ||
           library_error(err, "cannot copy the Git LFS files in %s", store);
}

const char *lfs_first_input(const text_list *paths)
{
    static const char inputs[] =
        "*.@(c|cc|cpp|cxx|cu|cuh|h|hh|hpp|inc|inl|ptx|cubin|fatbin|o|a|so|so.[0-9]*)";
    for (size_t i = 0; i < paths->count; i++) {
        if (fnmatch(inputs, path_name(paths->items[i]), FNM_EXTMATCH) == 0) {
            return paths->items[i];
        }
    }
    return NULL;
}
