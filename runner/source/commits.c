#include "source/commits.h"

#include <string.h>

#include "base/file.h"
#include "source/library.h"
#include "source/local.h"
#include "source/pin.h"
#include "source/url.h"

/* The commits and tags behind a pinned source. These only read its mirror. */

struct commit_graph {
    arena *a;
    git_repository *repo;
    const char *tags; /* the file, or NULL */
};

static void close_history(void *h)
{
    git_repository_free(((commit_graph *)h)->repo);
}

commit_graph *commits_open(arena *a, const source *pinned, error *err)
{
    part top;
    if (!library_start(a, err) || !part_decode(&top, a, pinned->checkouts.items[0], err)) {
        return NULL;
    }
    commit_graph *h = arena_alloc(a, 1, sizeof *h);
    *h = (commit_graph){.a = a, .tags = top.tags ? path_join(a, pinned->mirrors, top.tags) : NULL};
    arena_defer(a, close_history, h);
    const char *path = path_join(a, pinned->mirrors, top.mirror);
    return git_repository_open_bare(&h->repo, path) == 0 ||
                   library_error(err, "cannot open the mirror %s", path)
               ? h
               : NULL;
}

pairs commits_tags(const commit_graph *h)
{
    SCOPED_ARENA(scratch);
    error absent;
    const char *text = h->tags ? file_read(scratch, NULL, h->tags, &absent) : NULL;
    text_list lines = text_split(scratch, text ? text : "", "\n");
    pairs tags = {0};
    EACH(line, &lines) {
        SCOPED(object, named);
        SCOPED(object, commit);
        git_oid id;
        const char *name = text_after(h->a, *line, " refs/tags/", "");
        if (name && id_parse(&id, text_slice(scratch, *line, strcspn(*line, " "))) &&
            git_object_lookup(&named, h->repo, &id, GIT_OBJECT_ANY) == 0 &&
            git_object_peel(&commit, named, GIT_OBJECT_COMMIT) == 0) {
            pairs_add(h->a, &tags, name, id_text(h->a, git_object_id(commit)));
        }
    }
    return tags;
}

text_list commits_parents(const commit_graph *h, const char *commit)
{
    SCOPED(commit, child);
    git_oid id;
    text_list parents = {0};
    if (id_parse(&id, commit) && git_commit_lookup(&child, h->repo, &id) == 0) {
        for (unsigned i = 0; i < git_commit_parentcount(child); i++) {
            text_list_add(h->a, &parents, id_text(h->a, git_commit_parent_id(child, i)));
        }
    }
    return parents;
}

const char *commits_base(const commit_graph *h, const char *one, const char *other)
{
    git_oid left;
    git_oid right;
    git_oid base;
    if (id_parse(&left, one) && id_parse(&right, other) &&
        git_merge_base(&base, h->repo, &left, &right) == 0) {
        return id_text(h->a, &base);
    }
    /* libgit2 gives up where the history of a shallow clone ends. */
    return commits_line(h, one, other).count > 0 ? one : NULL;
}

text_list commits_line(const commit_graph *h, const char *from, const char *to)
{
    SCOPED_ARENA(scratch);
    /* Depth first from `to`, noting by which child each commit was reached. */
    json_t *children = document_own(scratch, json_object());
    json_t *waiting = document_own(scratch, json_pack("[[sn]]", to));
    while (json_array_size(waiting) > 0 && !json_object_get(children, from)) {
        size_t last = json_array_size(waiting) - 1;
        const json_t *step = json_array_get(waiting, last);
        const char *commit = text_copy(scratch, json_string_value(json_array_get(step, 0)));
        bool seen = json_object_get(children, commit);
        if (!seen) {
            json_object_set(children, commit, json_array_get(step, 1));
        }
        json_array_remove(waiting, last);
        text_list parents = seen ? (text_list){0} : commits_parents(h, commit);
        for (size_t i = parents.count; i-- > 0;) {
            json_array_append_new(waiting, json_pack("[ss]", parents.items[i], commit));
        }
    }
    text_list line = {0};
    for (const char *at = from; at && json_object_get(children, at);
         at = document_text(children, at)) {
        text_list_add(h->a, &line, text_copy(h->a, at));
    }
    return line;
}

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

static const char *origin_of(arena *a, git_repository *repo)
{
    const char *origin = local_setting(a, repo, "remote.origin.url");
    return origin && *origin ? origin : NULL;
}

lineage lineage_of(arena *a, const char *url, const char *ref)
{
    git_repository *repo = open_local(a, url);
    if (!repo) {
        return (lineage){.home = lineage_home(a, url)};
    }
    const char *origin = origin_of(a, repo);
    lineage l = {.home = lineage_home(a, origin ? origin : local_identity(a, repo)),
                 .repo = repo,
                 .whole = git_repository_is_shallow(repo) == 0};
    l.root = l.whole && *l.home == '/' ? first_commit(a, repo, ref) : NULL;
    return l;
}

const char *lineage_origin(arena *a, const char *url)
{
    git_repository *repo = open_local(a, url);
    return repo ? origin_of(a, repo) : NULL;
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

static bool removes(const commit_graph *h, git_commit *child, git_commit *parent,
                    const char *ending)
{
    SCOPED(tree, now);
    SCOPED(tree, then);
    git_diff *changes = NULL;
    bool found = false;
    if (git_commit_tree(&now, child) == 0 && git_commit_tree(&then, parent) == 0 &&
        git_diff_tree_to_tree(&changes, h->repo, then, now, NULL) == 0) {
        for (size_t i = 0; i < git_diff_num_deltas(changes); i++) {
            const git_diff_delta *delta = git_diff_get_delta(changes, i);
            found |= delta->status == GIT_DELTA_DELETED &&
                     (text_equal(delta->old_file.path, ending + 1) ||
                      text_ends(delta->old_file.path, ending));
        }
    }
    git_diff_free(changes);
    return found;
}

bool commits_removed(const commit_graph *h, const char *commit, const char *ending)
{
    enum {
        MOST_COMMITS = 1000
    };
    const char *wanted = text_format(h->a, "/%s", ending);
    git_oid id;
    for (int i = id_parse(&id, commit) ? 0 : MOST_COMMITS; i < MOST_COMMITS; i++) {
        SCOPED(commit, child);
        SCOPED(commit, parent);
        if (git_commit_lookup(&child, h->repo, &id) != 0 ||
            git_commit_parent(&parent, child, 0) != 0) {
            break;
        }
        if (removes(h, child, parent, wanted)) {
            return true;
        }
        id = *git_commit_id(parent);
    }
    return false;
}
