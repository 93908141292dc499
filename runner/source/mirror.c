#include "source/mirror.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "source/library.h"

static const char *name_for(arena *a, const char *origin)
{
    text_list parts = text_split(a, origin, "/:");
    parts.count -= parts.count > 1 && text_equal(parts.items[parts.count - 1], ".git");
    char *label = text_format(a, "%.40s", parts.count ? parts.items[parts.count - 1] : "root");
    if (text_ends(label, ".git")) {
        label[strlen(label) - strlen(".git")] = '\0';
    }
    for (char *at = label; *at; at++) {
        *at = isalnum((unsigned char)*at) ? *at : '_';
    }
    return text_format(a, "%s-%.16s.git", label, digest_text(a, origin));
}

static void close_mirror(void *object)
{
    mirror *m = object;
    git_odb_free(m->objects);
    git_repository_free(m->repo);
    m->objects = NULL;
    m->repo = NULL;
}

bool mirror_reset(mirror *m, error *err)
{
    close_mirror(m);
    return folder_remove(m->path, err) &&
           ((repository_make(&m->repo, m->path, true) == 0 &&
             git_repository_odb(&m->objects, m->repo) == 0) ||
            library_error(err, "cannot make the mirror %s", m->path));
}

void mirror_tidy(const mirror *m)
{
    static const char *const folders[] = {"", "kept", "objects", "objects/pack"};
    SCOPED_ARENA(scratch);
    error ignored;
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *folder = path_join(scratch, m->path, folders[i]);
        text_list names = folder_list(scratch, folder);
        for (size_t j = 0; j < names.count; j++) {
            if (fnmatch("@(*_git2_*|*.lock|*.tmp)", names.items[j], FNM_EXTMATCH) == 0) {
                folder_remove(path_join(scratch, folder, names.items[j]), &ignored);
            }
        }
    }
}

mirror *mirror_open(arena *a, const char *mirrors, const char *origin, error *err)
{
    mirror *m = arena_alloc(a, 1, sizeof *m);
    m->name = name_for(a, origin);
    m->path = path_join(a, mirrors, m->name);
    if (!file_lock(a, text_format(a, "%s.lock", m->path), true, err)) {
        return NULL;
    }
    arena_defer(a, close_mirror, m);
    mirror_tidy(m);
    bool opened = git_repository_open_bare(&m->repo, m->path) == 0 &&
                  repository_is_finished(m->repo) && git_repository_odb(&m->objects, m->repo) == 0;
    return opened || mirror_reset(m, err) ? m : NULL;
}

bool mirror_has(const mirror *m, const git_oid *id)
{
    /* The lock keeps other writers out, so a miss need not scan the packs again. */
    return git_odb_exists_ext(m->objects, id, GIT_ODB_LOOKUP_NO_REFRESH) == 1;
}

bool mirror_add_file(git_oid *out, const mirror *m, const char *path)
{
    /* Hashing alone is much faster than compressing a file that is already there. */
    return (git_odb_hashfile(out, path, GIT_OBJECT_BLOB) == 0 && mirror_has(m, out)) ||
           git_blob_create_from_disk(out, m->repo, path) == 0;
}

const char *mirror_keep(arena *a, const mirror *m, const char *text, error *err)
{
    const char *name = text_format(a, "kept/%s", digest_text(a, text));
    const char *path = path_join(a, m->path, name);
    bool intact = text_equal(digest_file(a, path), path_name(name));
    return intact || (folder_make(path_parent(a, path), err) &&
                      file_write(path, text, strlen(text), err))
               ? path_join(a, m->name, name)
               : NULL;
}
