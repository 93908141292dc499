#include "source/ref.h"

#include <string.h>

#include "source/library.h"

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
