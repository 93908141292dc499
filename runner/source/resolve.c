/* Decides what kind of source a request names, and pins it. */
#include "base/digest.h"
#include "base/file.h"
#include "source/library.h"
#include "source/local.h"
#include "source/pin.h"
#include "source/url.h"

static const part top = {.path = ""};

static void warn(resolver *r, const char *text)
{
    if (text) {
        text_list_add(r->a, &r->warnings, text);
    }
}

static bool resolve_folder(source *out, resolver *r, const char *path)
{
    if (!text_equal(out->ref, "HEAD")) {
        return error_set(r->err, STATUS_USAGE,
                         "%s is a plain folder, so it has no \"%s\"; remove the ref, or name the "
                         "top of a repository, with this folder as its subdir",
                         path, out->ref);
    }
    part p = top;
    survey found = {0};
    snapshot_spec spec = {.root = path, .skipped = &r->skipped};
    out->kind = SOURCE_FOLDER;
    if (!pin_snapshot(&p, &found, r, &(mirror_origin){.url = path}, &spec)) {
        return false;
    }
    LIST_ADD(r->a, &r->parts, p);
    return true;
}

static bool resolve_worktree(source *out, resolver *r, const mirror_origin *from)
{
    if (!from->local || git_repository_is_bare(from->local)) {
        return error_set(r->err, STATUS_USAGE,
                         "--worktree needs a local repository with files, and %s is %s; clone it, "
                         "or leave the option out",
                         out->url, from->local ? "bare" : "remote");
    }
    if (!text_equal(out->ref, "HEAD")) {
        warn(r, text_format(r->a, "--worktree builds the files as they are, not \"%s\"", out->ref));
    }
    git_oid link;
    mirror_origin files = {.url = local_folder(r->a, from->local), .local = from->local};
    out->kind = SOURCE_WORKTREE;
    out->ref = "HEAD";
    return nest_worktree(&link, r, top, &files);
}

static bool is_at_head(const resolver *r, git_repository *repo)
{
    git_oid head;
    return git_reference_name_to_id(&head, repo, "HEAD") == 0 &&
           git_oid_streq(&head, r->parts.items[0].commit) == 0;
}

static bool resolve_repository(source *out, resolver *r, const mirror_origin *from)
{
    const char *home =
        from->local ? local_setting(r->a, from->local, "remote.origin.url") : from->url;
    r->token = (token){r->request->token, home ? url_site(r->a, home) : NULL};
    if (r->request->worktree) {
        return resolve_worktree(out, r, from);
    }
    out->kind = SOURCE_COMMIT;
    if (!nest_commit(r, top, from, out->ref)) {
        return false;
    }
    if (from->local && is_at_head(r, from->local)) {
        text_list unbuilt = {0};
        text_list_extend(r->a, &unbuilt, &r->skipped);
        text_list_add_all(r->a, &unbuilt,
                          r->request->matrix ? path_real(r->a, r->request->matrix) : NULL, NULL);
        warn(r, local_changes(r->a, from->local, &unbuilt));
    }
    return true;
}

static bool resolve_any(source *out, resolver *r)
{
    SCOPED_ARENA(scratch);
    const char *path = url_local_path(scratch, r->request->url);
    if (!path) {
        return resolve_repository(out, r, &(mirror_origin){.url = r->request->url});
    }
    mirror_origin from = {.url = path_real(scratch, path)};
    if (!from.url || !path_is_folder(from.url)) {
        return error_set(r->err, STATUS_USAGE,
                         "the source %s %s; give a URL, or a folder relative to the matrix file",
                         path, from.url ? "is not a folder" : "does not exist");
    }
    if (!local_is_repository(from.url)) {
        return resolve_folder(out, r, from.url);
    }
    from.local = local_open(scratch, from.url, r->err);
    return from.local && resolve_repository(out, r, &from);
}

/* Steps into one folder of a tree; on failure `names` are the folders that it has. */
static bool enter(git_oid *id, text_list *names, arena *a, git_repository *repo, const char *name)
{
    SCOPED(tree, tree);
    if (git_tree_lookup(&tree, repo, id) < 0) {
        return false;
    }
    for (size_t i = 0; i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *e = git_tree_entry_byindex(tree, i);
        if (git_tree_entry_type(e) == GIT_OBJECT_BLOB) {
            continue;
        }
        if (text_equal(git_tree_entry_name(e), name)) {
            *id = *git_tree_entry_id(e);
            return true;
        }
        text_list_add(a, names, text_copy(a, git_tree_entry_name(e)));
    }
    return false;
}

static bool check_subdir(const source *s, const resolver *r)
{
    SCOPED_ARENA(scratch);
    SCOPED(repository, repo);
    const part *inner = &r->parts.items[0];
    const char *rest = s->subdir;
    for (size_t i = 0; i < r->left_empty.count; i++) {
        if (path_below(s->subdir, r->left_empty.items[i])) {
            return error_set(r->err, STATUS_USAGE,
                             "subdir \"%s\" lies in the submodule %s, which is left empty; name "
                             "that submodule's repository as the source",
                             s->subdir, r->left_empty.items[i]);
        }
    }
    for (size_t i = 1; i < r->parts.count; i++) {
        if (path_below(s->subdir, r->parts.items[i].path)) {
            inner = &r->parts.items[i];
            rest = path_below(s->subdir, inner->path);
        }
    }
    git_oid id;
    if (!id_parse(&id, inner->tree) ||
        git_repository_open_bare(&repo, path_join(scratch, r->mirrors, inner->mirror)) < 0) {
        return library_error(r->err, "cannot open the mirror %s", inner->mirror);
    }
    text_list steps = text_split(scratch, rest, "/");
    for (size_t i = 0; i < steps.count; i++) {
        text_list names = {0};
        if (!text_equal(steps.items[i], ".") &&
            !enter(&id, &names, scratch, repo, steps.items[i])) {
            const char *near = text_suggest(steps.items[i], names.items);
            return error_set(r->err, STATUS_USAGE, "%s has no folder \"%s\"; %s", s->url, s->subdir,
                             near ? text_format(scratch, "did you mean \"%s\"?", near)
                                  : "subdir must be a folder, not a link, in what is built");
        }
    }
    return true;
}

static bool prepare(resolver *r)
{
    if (!folder_make(r->request->mirrors, r->err)) {
        return false;
    }
    r->mirrors = path_real(r->a, r->request->mirrors);
    if (!r->mirrors) {
        return error_system(r->err, "cannot find %s", r->request->mirrors);
    }
    const char *state = r->request->state ? path_real(r->a, r->request->state) : NULL;
    text_list_add_all(r->a, &r->skipped, r->mirrors, state, NULL);
    return true;
}

/* Git's tree is the same with and without the files of a submodule or of Git LFS, but a verdict
 * need not be. */
static const char *content_id(const resolver *r)
{
    const char *tree = r->parts.items[0].tree;
    text_list differences = {0};
    text_list_extend(r->a, &differences, &r->left_empty);
    for (size_t i = 0; i < r->parts.count; i++) {
        text_list_add_all(r->a, &differences, r->parts.items[i].filled, NULL);
    }
    if (differences.count == 0) {
        return tree;
    }
    const char *text = text_format(r->a, "%s\n%s", tree, text_list_join(r->a, &differences, "\n"));
    return text_slice(r->a, digest_text(r->a, text), ID_DIGITS);
}

bool source_resolve(source *out, arena *a, const source_request *request, error *err)
{
    SCOPED_ARENA(running);
    resolver r = {.a = a, .request = request, .err = err};
    *out = (source){.url = url_public(a, request->url),
                    .ref = text_copy(a, request->ref && *request->ref ? request->ref : "HEAD"),
                    .subdir = text_copy(a, request->subdir ? request->subdir : "")};
    if (!library_start(running, err) || !prepare(&r) || !resolve_any(out, &r) ||
        !check_subdir(out, &r)) {
        return false;
    }
    /* A fault that healed is none. */
    *err = (error){0};
    out->commit = r.parts.items[0].commit;
    out->tree = content_id(&r);
    out->subject = r.subject;
    out->mirrors = r.mirrors;
    out->warnings = r.warnings;
    for (size_t i = 0; i < r.parts.count; i++) {
        text_list_add(a, &out->checkouts, part_encode(a, &r.parts.items[i]));
    }
    return true;
}
