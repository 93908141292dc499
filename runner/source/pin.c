#include "source/pin.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "source/lfs.h"
#include "source/library.h"
#include "source/local.h"
#include "source/url.h"

/* From a branch, tag or commit as the user names it to one commit. */

enum {
    SHOWN_BRANCHES = 5
};

#define CLONED_BRANCHES "refs/remotes/origin/"

static int find_commit(git_oid *out, git_repository *repo, const char *spec)
{
    SCOPED(object, named);
    SCOPED(object, commit);
    int code = git_revparse_single(&named, repo, spec);
    code = code < 0 ? code : git_object_peel(&commit, named, GIT_OBJECT_COMMIT);
    if (code == 0) {
        *out = *git_object_id(commit);
    }
    return code;
}

static void add_names(text_list *out, arena *a, git_repository *repo, const char *prefix)
{
    text_list refs = repository_refs(a, repo, text_format(a, "%s*", prefix));
    for (size_t i = 0; i < refs.count; i++) {
        text_list_add(a, out, refs.items[i] + strlen(prefix));
    }
}

static const char *advice(arena *a, git_repository *repo, const char *ref)
{
    text_list names = {0};
    add_names(&names, a, repo, "refs/heads/");
    text_list branches = {names.items, names.count < SHOWN_BRANCHES ? names.count : SHOWN_BRANCHES};
    const char *listed = text_list_join(a, &branches, ", ");
    add_names(&names, a, repo, "refs/tags/");
    add_names(&names, a, repo, CLONED_BRANCHES);
    const char *near = text_suggest(ref, names.items);
    if (near) {
        return text_format(a, "did you mean \"%s\"?", near);
    }
    if (git_repository_is_shallow(repo) == 1) {
        return "it is a shallow clone, so try \"git fetch --unshallow --tags\" there";
    }
    return *listed ? text_format(a, "its branches include %s", listed)
                   : "it has no branches yet, so commit first, or use --worktree";
}

bool ref_resolve(git_oid *out, git_repository *repo, const char *ref, const char *origin,
                 error *err)
{
    SCOPED_ARENA(scratch);
    int code = find_commit(out, repo, ref);
    /* A clone knows most branches only as its origin's. */
    if (code == 0 || find_commit(out, repo, text_format(scratch, CLONED_BRANCHES "%s", ref)) == 0) {
        return true;
    }
    if (code == GIT_EAMBIGUOUS) {
        return error_set(err, STATUS_USAGE, "\"%s\" is ambiguous in %s; give more of its digits",
                         ref, origin);
    }
    return error_set(err, STATUS_USAGE, "%s has no branch, tag or commit \"%s\"; %s", origin, ref,
                     advice(scratch, repo, ref));
}

/* Reads a whole tree once, so that a damaged mirror or a crafted tree shows now, and not in every
 * build. */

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

/* `place` is the tree's path from the top of the source. False when an object is missing or
 * damaged, or the tree is crafted. */
static bool survey_tree(survey *out, arena *a, const mirror *m, const git_oid *tree,
                        const char *place, error *err)
{
    *out = (survey){0};
    return visit_tree(&(walk){out, a, m, place, err}, tree, "");
}

typedef enum {
    PINNED,
    REFUSED,
    DAMAGED /* worth one more try, with a fresh mirror */
} pin_outcome;

typedef struct {
    part *p;
    survey *found;
    resolver *r;
    const mirror_origin *from;
    const char *ref;           /* for a commit */
    const snapshot_spec *spec; /* for files on disk */
} job;

/* The tags as they are now, since the next fetch may move them while builds still start. NULL when
 * one is damaged. */
static const char *tag_lines(arena *a, const mirror *m, git_repository *repo, error *err)
{
    text_list names = repository_refs(a, repo, "refs/tags/*");
    buffer lines = {0};
    for (size_t i = 0; i < names.count; i++) {
        SCOPED(object, tagged);
        git_oid id;
        if (git_reference_name_to_id(&id, repo, names.items[i]) < 0 || !mirror_has(m, &id)) {
            continue;
        }
        if (git_object_lookup(&tagged, m->repo, &id, GIT_OBJECT_ANY) < 0) {
            (void)library_error(err, "cannot read %s from %s", names.items[i], m->path);
            if (err->system_code == EBADMSG) {
                return NULL;
            }
        }
        buffer_print(a, &lines, "%s %s\n", id_text(a, &id), names.items[i]);
    }
    return buffer_text(&lines);
}

static bool keep_unless_empty(const char **out, const resolver *r, const mirror *m,
                              const char *text)
{
    *out = *text ? mirror_keep(r->a, m, text, r->err) : NULL;
    return !*text || *out;
}

static pin_outcome note_commit(git_oid *tree, const job *j, const mirror *m, const git_oid *id)
{
    SCOPED_ARENA(scratch);
    SCOPED(commit, commit);
    resolver *r = j->r;
    if (git_commit_lookup(&commit, m->repo, id) < 0) {
        (void)library_error(r->err, "cannot read the commit from %s", m->path);
        return DAMAGED;
    }
    *tree = *git_commit_tree_id(commit);
    j->p->commit = id_text(r->a, id);
    if (j->from->depth == 0) {
        r->subject = text_trim(r->a, text_after(scratch, git_commit_message(commit), "", "\n"));
    }
    const char *tags = tag_lines(scratch, m, j->from->local ? j->from->local : m->repo, r->err);
    if (!tags || !health_of_history(m, id, r->err)) {
        return DAMAGED;
    }
    return keep_unless_empty(&j->p->tags, r, m, tags) &&
                   keep_unless_empty(&j->p->boundary, r, m, mirror_boundary(scratch, m))
               ? PINNED
               : REFUSED;
}

/* An error in reading the mirror's own references means damage, whatever the remote did. A pack
 * that makes no sense may be a change to an object of ours that is damaged. */
static pin_outcome blame(const mirror *m, const error *err)
{
    if (source_was_stopped(err) || err->system_code == ENOSPC) {
        return REFUSED;
    }
    bool sound = health_of_refs(m) && (err->system_code != EBADMSG || health_of_objects(m));
    return sound ? REFUSED : DAMAGED;
}

/* A whole id means the same for ever. The top is fetched all the same, for its newest tags. */
static pin_outcome fetch_commit(git_oid *id, const job *j, mirror *m)
{
    resolver *r = j->r;
    const fetch_request request = {j->from->url, j->ref, r->token, r->request->progress};
    bool known = id_parse(id, j->ref) && mirror_has(m, id);
    if ((!known || j->from->depth == 0) && !mirror_fetch(m, &request, r->err)) {
        if (!known || r->err->status != STATUS_NO_ANSWER) {
            return blame(m, r->err);
        }
        text_list_add_once(
            r->a, &r->warnings,
            text_format(r->a, "using the mirror's copy of %.12s: %s", j->ref, r->err->text));
    }
    return ref_resolve(id, m->repo, j->ref, j->p->url, r->err) ? PINNED : blame(m, r->err);
}

static pin_outcome mirror_commit(git_oid *tree, const job *j, mirror *m)
{
    git_oid id;
    git_repository *local = j->from->local;
    pin_outcome got = PINNED;
    if (!local) {
        got = fetch_commit(&id, j, m);
    } else if (!ref_resolve(&id, local, j->ref, j->p->url, j->r->err)) {
        got = REFUSED;
    } else if (!mirror_copy(m, local, &id, j->r->err)) {
        got = blame(m, j->r->err);
    }
    return got == PINNED ? note_commit(tree, j, m, &id) : got;
}

/* A compiler that meets a pointer fails, through no fault of the project. */
static bool settle_lfs(const job *j, const mirror *m, const git_oid *tree)
{
    resolver *r = j->r;
    text_list *pointers = &j->found->lfs_pointers;
    git_oid filled = *tree;
    if (pointers->count > 0 && j->from->local && !j->spec &&
        !lfs_fill(&filled, pointers, m, j->from->local, r->err)) {
        return false;
    }
    j->p->filled = git_oid_equal(&filled, tree) ? NULL : id_text(r->a, &filled);
    const char *input = lfs_first_input(pointers);
    return !input ||
           error_set(r->err, STATUS_NO_ANSWER,
                     "%s is a Git LFS pointer, and a build may need the file; run \"git "
                     "lfs pull\" in a clone at that commit, and name the clone as the source",
                     path_join(r->a, j->p->path, input));
}

static pin_outcome attempt(const job *j, mirror *m)
{
    resolver *r = j->r;
    git_oid tree = {0};
    pin_outcome got = j->ref ? mirror_commit(&tree, j, m) : PINNED;
    if (got != PINNED) {
        return got;
    }
    if (j->spec && !snapshot_take(&tree, m, j->spec, r->err)) {
        return REFUSED;
    }
    j->p->tree = id_text(r->a, &tree);
    if (survey_tree(j->found, r->a, m, &tree, j->p->path, r->err)) {
        return settle_lfs(j, m, &tree) ? PINNED : REFUSED;
    }
    return j->found->crafted ? REFUSED : DAMAGED;
}

static void warn_of_lfs(resolver *r, const part *p, const text_list *pointers)
{
    if (pointers->count > 0) {
        text_list_add(r->a, &r->warnings,
                      text_format(r->a,
                                  "%s is a Git LFS pointer (%zu in all), and is built as that; if "
                                  "the content matters, run \"git lfs pull\" in a clone, and name "
                                  "the clone as the source",
                                  path_join(r->a, p->path, pointers->items[0]), pointers->count));
    }
}

static void warn_of_links(resolver *r, const part *p, const text_list *leaving)
{
    if (leaving->count > 0) {
        text_list_add(r->a, &r->warnings,
                      text_format(r->a,
                                  "%s is a link that points out of the source (%zu in all); what "
                                  "it names is no part of the checkout",
                                  path_join(r->a, p->path, leaving->items[0]), leaving->count));
    }
}

static bool pin(const job *j)
{
    SCOPED_ARENA(locked);
    resolver *r = j->r;
    git_repository *local = j->from->local;
    j->p->url = url_public(r->a, j->from->url);
    mirror *m =
        mirror_open(locked, r->mirrors, local ? local_identity(locked, local) : j->p->url, r->err);
    if (!m) {
        return false;
    }
    j->p->mirror = text_copy(r->a, m->name);
    pin_outcome got = attempt(j, m);
    if (got == DAMAGED && mirror_reset(m, r->err)) {
        got = attempt(j, m);
    }
    if (got == DAMAGED && local) {
        return error_set(r->err, STATUS_NO_ANSWER,
                         "%s; if %s is a partial clone, check that commit out there once",
                         r->err->text, j->p->url);
    }
    if (got == PINNED) {
        warn_of_lfs(r, j->p, &j->found->lfs_pointers);
        warn_of_links(r, j->p, &j->found->leaving);
    }
    return got == PINNED;
}

bool pin_commit(part *p, survey *found, resolver *r, const mirror_origin *from, const char *ref)
{
    return pin(&(job){p, found, r, from, ref, NULL});
}

bool pin_snapshot(part *p, survey *found, resolver *r, const mirror_origin *from,
                  const snapshot_spec *spec)
{
    bool has_head = from->local && git_repository_head_unborn(from->local) == 0;
    p->snapshot = true;
    bool pinned = pin(&(job){p, found, r, from, has_head ? "HEAD" : NULL, spec});
    p->url = from->local ? p->url : NULL;
    return pinned;
}
