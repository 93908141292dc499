#include "source/lineage.h"

#include <string.h>

#include "base/file.h"
#include "source/library.h"
#include "source/local.h"
#include "source/part.h"
#include "source/ref.h"
#include "source/url.h"

static const char *without(arena *a, const char *text, const char *ending)
{
    return text_ends(text, ending) ? text_slice(a, text, strlen(text) - strlen(ending)) : text;
}

const char *lineage_home(arena *a, const char *url)
{
    url_parts parts = url_split(a, url);
    const char *real = *parts.host ? NULL : path_real(a, parts.path);
    const char *path = path_absolute(a, "/", real ? real : text_format(a, "/%s", parts.path));
    return text_format(a, "%s%s", parts.host, without(a, without(a, path, "/.git"), ".git"));
}

static git_repository *open_local(arena *a, const char *url)
{
    error ignored;
    const char *path = url_local_path(a, url);
    return path && local_is_repository(path) && library_start(a, &ignored)
               ? local_open(a, path, &ignored)
               : NULL;
}

static const char *first_commit(arena *a, git_repository *repo, const char *ref)
{
    SCOPED(revwalk, walk);
    error ignored;
    git_oid id;
    if (!ref_resolve(&id, repo, ref ? ref : "HEAD", "", &ignored) ||
        git_revwalk_new(&walk, repo) < 0 || git_revwalk_simplify_first_parent(walk) < 0 ||
        git_revwalk_push(walk, &id) < 0) {
        return NULL;
    }
    int code = 0;
    for (git_oid next; (code = git_revwalk_next(&next, walk)) == 0;) {
        id = next;
    }
    return code == GIT_ITEROVER ? id_text(a, &id) : NULL;
}

lineage lineage_of(arena *a, const char *url, const char *ref)
{
    git_repository *repo = open_local(a, url);
    if (!repo) {
        return (lineage){.home = lineage_home(a, url)};
    }
    const char *origin = local_setting(a, repo, "remote.origin.url");
    lineage l = {.home = lineage_home(a, origin && *origin ? origin : local_identity(a, repo)),
                 .repo = repo,
                 .whole = git_repository_is_shallow(repo) == 0};
    l.root = l.whole && *l.home == '/' ? first_commit(a, repo, ref) : NULL;
    return l;
}

bool lineage_has(const lineage *l, const char *commit)
{
    SCOPED(commit, found);
    git_oid id;
    return l->repo && id_parse(&id, commit) && git_commit_lookup(&found, l->repo, &id) == 0;
}

bool lineage_is_tip(const source *pinned, const char *url, const char *ref)
{
    SCOPED_ARENA(a);
    error ignored;
    part top;
    if (!pinned->commit || !library_start(a, &ignored) ||
        !part_decode(&top, a, pinned->checkouts.items[0], &ignored)) {
        return false;
    }
    /* Pinning has brought a remote's branches into the mirror. */
    git_repository *repo =
        open_local(a, url_local_path(a, url) ? url : path_join(a, pinned->mirrors, top.mirror));
    git_oid tip;
    return repo && ref_resolve(&tip, repo, ref ? ref : "HEAD", "", &ignored) &&
           git_oid_streq(&tip, pinned->commit) == 0;
}
