/* Follows submodules, to any depth. */
#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "source/library.h"
#include "source/local.h"
#include "source/pin.h"
#include "source/url.h"

enum {
    DEEPEST_SUBMODULE = 16
};

/* One section of .gitmodules. */
typedef struct {
    const char *name, *path, *url;
    bool switched_off; /* update = none */
} module;

typedef struct {
    module *items;
    size_t count;
} modules;

static module read_module(arena *a, git_config *config, const git_config_entry *path)
{
    const char *start = path->name + strlen("submodule.");
    module m = {.name = text_slice(a, start, strlen(start) - strlen(".path")),
                .path = path_absolute(a, "/", path->value) + 1};
    m.url = config_text(a, config, text_format(a, "submodule.%s.url", m.name));
    m.switched_off =
        text_equal(config_text(a, config, text_format(a, "submodule.%s.update", m.name)), "none");
    return m;
}

/* A pattern would leak memory in libgit2 1.5. */
static bool is_module_path(const git_config_entry *e)
{
    return e->value && text_starts(e->name, "submodule.") &&
           text_ends(e->name + strlen("submodule."), ".path");
}

/* libgit2 reads settings from a file only. */
static bool read_modules(modules *out, arena *a, const char *text, error *err)
{
    SCOPED_ARENA(scratch);
    SCOPED(config, config);
    git_config_iterator *iterator = NULL;
    if (!text) {
        return true;
    }
    if (!survey_accepts_modules(text)) {
        return error_set(err, STATUS_NO_ANSWER, ".gitmodules includes another file; remove that");
    }
    const char *folder = folder_temporary(scratch, err);
    const char *file = folder ? path_join(scratch, folder, ".gitmodules") : NULL;
    if (!file || !file_write(file, text, strlen(text), err)) {
        return false;
    }
    if (git_config_open_ondisk(&config, file) < 0 ||
        git_config_iterator_new(&iterator, config) < 0) {
        return library_error(err, "cannot read %s", ".gitmodules");
    }
    for (git_config_entry *e; git_config_next(&e, iterator) == 0;) {
        if (is_module_path(e)) {
            LIST_ADD(a, out, read_module(a, config, e));
        }
    }
    git_config_iterator_free(iterator);
    return true;
}

static module module_at(const modules *all, const char *path)
{
    for (size_t i = 0; i < all->count; i++) {
        if (text_equal(all->items[i].path, path)) {
            return all->items[i];
        }
    }
    return (module){.path = path};
}

static part part_for(const resolver *r, const part *parent, const module *m)
{
    return (part){.path = path_join(r->a, parent->path, m->path),
                  .name = text_copy(r->a, m->name),
                  .parent = parent->path};
}

/* As git has it: a clone's own setting first, and relative URLs from where the clone came from. */
static const char *module_url(arena *a, const mirror_origin *parent, const module *m)
{
    const char *base = parent->url;
    if (parent->local) {
        const char *own =
            local_setting(a, parent->local, text_format(a, "submodule.%s.url", m->name));
        const char *remote = local_setting(a, parent->local, "remote.origin.url");
        if (own) {
            return url_resolve(a, base, own);
        }
        base = remote ? url_resolve(a, base, remote) : base;
    }
    return base ? url_resolve(a, base, m->url) : NULL;
}

/* Whether .gitmodules was written elsewhere, and the user has not taken this entry over. */
static bool came_from_remote(arena *a, const mirror_origin *parent, const module *m)
{
    if (!parent->local) {
        return true;
    }
    const char *remote = local_setting(a, parent->local, "remote.origin.url");
    return remote && !url_local_path(a, remote) &&
           !local_setting(a, parent->local, text_format(a, "submodule.%s.url", m->name));
}

static bool find_by_url(mirror_origin *out, arena *a, const mirror_origin *parent, const module *m,
                        error *err)
{
    out->url = module_url(a, parent, m);
    if (!out->url) {
        return error_set(err, STATUS_NO_ANSWER, "its relative URL climbs above the host; fix it");
    }
    const char *path = url_local_path(a, out->url);
    if (path && came_from_remote(a, parent, m)) {
        return error_set(err, STATUS_NO_ANSWER,
                         "a remote repository may not name the local path %s; initialise the "
                         "submodule in a clone, and sweep that",
                         path);
    }
    if (path) {
        out->url = path_absolute(a, parent->url, path);
        out->local = local_open(a, out->url, err);
    }
    return !path || out->local;
}

/* A fault in a submodule is never the user's usage. */
static bool in_submodule(const resolver *r, const char *path)
{
    if (!text_starts(r->err->text, "submodule ") && !source_was_stopped(r->err)) {
        error_describe(r->err, STATUS_NO_ANSWER,
                       "submodule %s: %s. If no build needs it, list it in source.skip-submodules",
                       path, r->err->text);
    }
    return false;
}

static bool is_skipped(const resolver *r, const char *path)
{
    const text_list *patterns = &r->request->skip_submodules;
    for (size_t i = 0; i < patterns->count; i++) {
        if (fnmatch(patterns->items[i], path, FNM_LEADING_DIR) == 0) {
            return true;
        }
    }
    return false;
}

/* `parts` is how many there were before this one. */
static bool do_without(resolver *r, const char *path, size_t parts)
{
    if (!r->request->unreachable || source_was_stopped(r->err)) {
        return in_submodule(r, path);
    }
    r->parts.count = parts;
    text_list_add(r->a, &r->left_empty, path);
    text_list_add(r->a, r->request->unreachable, path);
    return true;
}

static bool nest_submodule(resolver *r, const part *parent, const mirror_origin *above,
                           const module *m, const git_oid *commit)
{
    SCOPED_ARENA(scratch);
    part p = part_for(r, parent, m);
    mirror_origin from = {.depth = above->depth + 1};
    if (is_skipped(r, p.path)) {
        text_list_add(r->a, &r->left_empty, p.path);
        return true;
    }
    from.local =
        above->local ? local_submodule(scratch, above->local, m->path, m->name, commit) : NULL;
    if (from.local) {
        from.url = local_folder(scratch, from.local);
    } else if (!m->url || m->switched_off) {
        text_list_add(r->a, &r->left_empty, p.path);
        text_list_add(r->a, &r->warnings,
                      text_format(r->a, "submodule %s is left empty: .gitmodules %s", p.path,
                                  m->url ? "says update = none" : "gives no URL for it"));
        return true;
    } else if (!find_by_url(&from, scratch, above, m, r->err)) {
        return do_without(r, p.path, r->parts.count);
    }
    size_t parts = r->parts.count;
    return nest_commit(r, p, &from, id_text(scratch, commit)) || do_without(r, p.path, parts);
}

static bool check_depth(const resolver *r, const mirror_origin *from)
{
    return from->depth <= DEEPEST_SUBMODULE ||
           error_set(r->err, STATUS_NO_ANSWER, "it passes the limit of %d levels of submodules",
                     DEEPEST_SUBMODULE);
}

bool nest_commit(resolver *r, part p, const mirror_origin *from, const char *ref)
{
    SCOPED_ARENA(scratch);
    survey found = {0};
    modules all = {0};
    if (!check_depth(r, from) || !pin_commit(&p, &found, r, from, ref) ||
        (found.submodules.count > 0 && !read_modules(&all, scratch, found.gitmodules, r->err))) {
        return false;
    }
    LIST_ADD(r->a, &r->parts, p);
    for (size_t i = 0; i < found.submodules.count; i++) {
        module m = module_at(&all, found.submodules.items[i].path);
        if (!nest_submodule(r, &p, from, &m, &found.submodules.items[i].id)) {
            return false;
        }
    }
    return true;
}

/* An initialised submodule is taken as it is, and another at the commit that the index names. */
static bool nest_on_disk(git_oid *link, resolver *r, const part *parent, const mirror_origin *above,
                         const module *m)
{
    SCOPED_ARENA(scratch);
    mirror_origin from = {.url = path_join(scratch, above->url, m->path),
                          .depth = above->depth + 1};
    part p = part_for(r, parent, m);
    if (!local_is_repository(from.url) || is_skipped(r, p.path)) {
        return nest_submodule(r, parent, above, m, link);
    }
    from.local = local_open(scratch, from.url, r->err);
    return (from.local && nest_worktree(link, r, p, &from)) || in_submodule(r, p.path);
}

static bool nest_index(snapshot_spec *spec, arena *a, resolver *r, const part *p,
                       const mirror_origin *from)
{
    error absent;
    modules all = {0};
    const char *file = path_join(a, spec->root, ".gitmodules");
    struct stat info;
    bool regular = lstat(file, &info) == 0 && S_ISREG(info.st_mode);
    const char *text = regular ? file_read(a, NULL, file, &absent) : NULL;
    if (!read_modules(&all, a, text, r->err)) {
        return false;
    }
    const char *previous = NULL; /* a conflict lists one path several times */
    for (size_t i = 0; i < git_index_entrycount(spec->index); i++) {
        const git_index_entry *e = git_index_get_byindex(spec->index, i);
        if (e->mode != GIT_FILEMODE_COMMIT || text_equal(e->path, previous) ||
            !local_is_inside(spec->root, e->path)) {
            continue;
        }
        gitlink link = {text_copy(a, e->path), e->id};
        module m = module_at(&all, link.path);
        if (!nest_on_disk(&link.id, r, p, from, &m)) {
            return false;
        }
        LIST_ADD(a, &spec->submodules, link);
        previous = link.path;
    }
    return true;
}

/* A clean submodule is its commit, as in git. A dirty one is its files, so that an edit in it
 * changes the top's tree too. */
static git_oid link_to(const part *p, git_repository *repo)
{
    SCOPED(commit, commit);
    git_oid tree = {0};
    git_oid head;
    id_parse(&tree, p->tree);
    bool clean = id_parse(&head, p->commit) && git_commit_lookup(&commit, repo, &head) == 0 &&
                 git_oid_equal(git_commit_tree_id(commit), &tree);
    return clean ? head : tree;
}

bool nest_worktree(git_oid *link, resolver *r, part p, const mirror_origin *from)
{
    SCOPED_ARENA(scratch);
    SCOPED(index, index);
    if (!staged_open(&index, from->local, r->err)) {
        return false;
    }
    snapshot_spec spec = {from->url, &r->skipped, from->local, index, {0}};
    survey found = {0};
    size_t place = r->parts.count;
    LIST_ADD(r->a, &r->parts, p);
    if (!check_depth(r, from) || !nest_index(&spec, scratch, r, &p, from) ||
        !pin_snapshot(&p, &found, r, from, &spec)) {
        return false;
    }
    r->parts.items[place] = p;
    *link = link_to(&p, from->local);
    return true;
}
