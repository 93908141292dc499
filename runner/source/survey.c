#include "source/survey.h"

#include <string.h>
#include <strings.h>

#include "base/document.h"
#include "base/file.h"
#include "source/lfs_pointer.h"
#include "source/library.h"

typedef struct {
    survey *out;
    arena *a;
    const mirror *m;
    const char *place;
    error *err;
} walk;

/* By its text alone. `link` is a path from the top of the source. */
static bool leaves(arena *a, const char *link, const char *target)
{
    long depth = (long)text_split(a, link, "/").count - 1;
    text_list steps = text_split(a, target, "/");
    for (size_t i = 0; i < steps.count && depth >= 0; i++) {
        depth += text_equal(steps.items[i], "..") ? -1 : !text_equal(steps.items[i], ".");
    }
    return *target == '/' || depth < 0;
}

bool survey_accepts_modules(const char *text)
{
    return !strcasestr(text, "[include");
}

static bool unreadable(const walk *w)
{
    return library_error(w->err, "cannot read the files of %s", w->m->path);
}

static bool refuse(const walk *w, const char *path, const char *why)
{
    w->out->crafted = true;
    return error_set(w->err, STATUS_NO_ANSWER,
                     "the source's entry \"%s\" %s, and could reach outside the checkout; build a "
                     "commit without it",
                     path_join(w->a, w->place, path), why);
}

static bool visit_file(const walk *w, const git_tree_entry *e, const char *path)
{
    SCOPED_ARENA(scratch);
    SCOPED(blob, blob);
    if (git_blob_lookup(&blob, w->m->repo, git_tree_entry_id(e)) < 0) {
        return unreadable(w);
    }
    const char *content = git_blob_rawcontent(blob);
    size_t size = (size_t)git_blob_rawsize(blob);
    bool is_link = git_tree_entry_filemode(e) == GIT_FILEMODE_LINK;
    if (text_equal(path, ".gitmodules")) {
        w->out->gitmodules = text_slice(w->a, content, size);
        if (is_link || !survey_accepts_modules(w->out->gitmodules)) {
            return refuse(w, path, is_link ? "is a link" : "includes another file");
        }
    } else if (is_link && leaves(scratch, path_join(scratch, w->place, path),
                                 text_slice(scratch, content, size))) {
        text_list_add(w->a, &w->out->leaving, text_copy(w->a, path));
    } else if (lfs_is_pointer(content, size)) {
        text_list_add(w->a, &w->out->lfs_pointers, text_copy(w->a, path));
    }
    return true;
}

static bool is_plain_name(const char *name)
{
    return *name && !strchr(name, '/') && !text_equal(name, ".") && !text_equal(name, "..") &&
           strcasecmp(name, ".git") != 0;
}

static bool visit_tree(const walk *w, const git_oid *id, const char *folder)
{
    SCOPED_ARENA(scratch);
    SCOPED(tree, tree);
    json_t *names = document_own(scratch, json_object());
    bool sound = git_tree_lookup(&tree, w->m->repo, id) == 0 || unreadable(w);
    for (size_t i = 0; sound && i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *e = git_tree_entry_byindex(tree, i);
        const char *name = git_tree_entry_name(e);
        const char *path = text_format(scratch, "%s%s%s", folder, *folder ? "/" : "", name);
        if (!is_plain_name(name)) {
            return refuse(w, path, "has a name that git forbids");
        }
        /* A link and a folder of one name would have the folder's files written through it. */
        if (json_object_get(names, name)) {
            return refuse(w, path, "is there twice");
        }
        json_object_set_new_nocheck(names, name, json_true());
        if (git_tree_entry_type(e) == GIT_OBJECT_COMMIT) {
            LIST_ADD(w->a, &w->out->submodules,
                     (gitlink){text_copy(w->a, path), *git_tree_entry_id(e)});
        } else if (git_tree_entry_type(e) == GIT_OBJECT_TREE) {
            sound = visit_tree(w, git_tree_entry_id(e), path);
        } else {
            sound = visit_file(w, e, path);
        }
    }
    return sound;
}

bool survey_tree(survey *out, arena *a, const mirror *m, const git_oid *tree, const char *place,
                 error *err)
{
    *out = (survey){0};
    return visit_tree(&(walk){out, a, m, place, err}, tree, "");
}
