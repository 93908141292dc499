#include "source/checkout.h"

#include <fcntl.h>
#include <string.h>
#include <time.h>

#include "base/digest.h"
#include "base/file.h"
#include "source/library.h"
#include "source/source.h"

/* One repository of a pinned source: the top, or a submodule. `source.checkouts` holds them as
 * JSON, each after its parent. */

static const field part_fields[] = {
    FIELD(part, path, TEXT), FIELD(part, url, TEXT),      FIELD(part, commit, TEXT),
    FIELD(part, tree, TEXT), FIELD(part, filled, TEXT),   FIELD(part, snapshot, FLAG),
    FIELD(part, name, TEXT), FIELD(part, parent, TEXT),   FIELD(part, mirror, TEXT),
    FIELD(part, tags, TEXT), FIELD(part, boundary, TEXT), {0},
};

const char *part_encode(arena *a, const part *p)
{
    return document_dump(a, document_own(a, record_to_json(p, part_fields)));
}

bool part_decode(part *out, arena *a, const char *text, error *err)
{
    record_from_json(out, a, document_parse(a, text), part_fields);
    return (out->path && out->tree && out->mirror) ||
           error_set(err, STATUS_NO_ANSWER, "the record of the source is damaged; run again");
}

/* What a checkout needs of the mirrors. */

text_list source_borrowed(arena *a, const source *pinned)
{
    text_list folders = {0};
    for (size_t i = 0; pinned->mirrors && i < pinned->checkouts.count; i++) {
        part p;
        error left_to_the_checkout;
        if (part_decode(&p, a, pinned->checkouts.items[i], &left_to_the_checkout)) {
            text_list_add_once(a, &folders,
                               text_format(a, "%s/%s/objects", pinned->mirrors, p.mirror));
        }
    }
    return folders;
}

/* What git can tell a build about its checkout, beyond the files. */

const char *source_identity(arena *a, const source *pinned)
{
    buffer facts = {0};
    for (size_t i = 0; i < pinned->checkouts.count; i++) {
        part p;
        error damaged;
        if (part_decode(&p, a, pinned->checkouts.items[i], &damaged)) {
            /* A mirror names the files that it keeps by their content. */
            buffer_print(a, &facts, "%s %s %s %s\n", p.commit ? p.commit : "",
                         p.tags ? path_name(p.tags) : "", p.boundary ? path_name(p.boundary) : "",
                         p.path);
        }
    }
    return digest_text(a, buffer_text(&facts));
}

enum {
    /* Anything that a build writes is then newer, also on a file server whose clock lags. */
    AGE_OF_FILES_S = 60
};

typedef struct {
    arena *a;
    const source *pinned;
    const char *top;
    struct timespec times[2];
    error *err;
} site;

/* For the visitors of one repository's files. */
typedef struct {
    const site *s;
    const char *folder;
    bool failed;
} visit;

static bool put_text(const site *s, const char *folder, const char *name, const char *line)
{
    const char *text = text_format(s->a, "%s\n", line);
    return file_write(text_format(s->a, "%s/.git/%s", folder, name), text, strlen(text), s->err);
}

static bool put_kept(const site *s, const char *folder, const char *name, const char *kept)
{
    size_t size = 0;
    const char *text =
        kept ? file_read(s->a, &size, path_join(s->a, s->pinned->mirrors, kept), s->err) : NULL;
    return !kept ||
           (text && file_write(text_format(s->a, "%s/.git/%s", folder, name), text, size, s->err));
}

static bool configure(const site *s, const char *folder, const char *key, const char *value)
{
    SCOPED(config, config);
    return (git_config_open_ondisk(&config, path_join(s->a, folder, ".git/config")) == 0 &&
            git_config_set_string(config, key, value) == 0) ||
           library_error(s->err, "cannot configure %s", folder);
}

/* git takes a submodule for initialised once its parent's configuration has its URL. */
static bool introduce(const site *s, const part *p, const char *folder)
{
    return (!p->url || configure(s, folder, "remote.origin.url", p->url)) &&
           (!p->name || configure(s, path_join(s->a, s->top, p->parent),
                                  text_format(s->a, "submodule.%s.url", p->name), p->url));
}

/* Checking out leaves out empty folders, which a plain folder may have. */
static int make_folder(const char *parent, const git_tree_entry *e, void *payload)
{
    SCOPED_ARENA(scratch);
    visit *v = payload;
    if (git_tree_entry_type(e) == GIT_OBJECT_TREE) {
        const char *path =
            text_format(scratch, "%s/%s%s", v->folder, parent, git_tree_entry_name(e));
        v->failed = !folder_make(path, v->s->err);
    }
    return v->failed ? -1 : 0;
}

static bool write_files(const site *s, const part *p, git_repository *repo, const char *folder)
{
    SCOPED(tree, tree);
    SCOPED(index, index);
    git_oid id;
    git_checkout_options options;
    git_checkout_options_init(&options, GIT_CHECKOUT_OPTIONS_VERSION);
    options.checkout_strategy = GIT_CHECKOUT_FORCE | GIT_CHECKOUT_NO_REFRESH;
    options.disable_filters = p->snapshot;
    /* In the index, a .gitattributes also governs the files that are written before it. */
    if (!id_parse(&id, p->filled ? p->filled : p->tree) || git_tree_lookup(&tree, repo, &id) < 0 ||
        git_repository_index(&index, repo) < 0 || git_index_read_tree(index, tree) < 0 ||
        git_checkout_tree(repo, (const git_object *)tree, &options) < 0) {
        return library_error(s->err, "cannot check out %s from %s", folder, p->mirror);
    }
    visit v = {s, folder, false};
    if (!p->url) {
        git_tree_walk(tree, GIT_TREEWALK_PRE, make_folder, &v);
    }
    return !v.failed;
}

static bool set_time(void *context, const char *relative, const struct stat *info)
{
    SCOPED_ARENA(scratch);
    visit *v = context;
    (void)info;
    if (v->failed || text_equal(relative, ".git")) {
        return false;
    }
    const char *path = path_join(scratch, v->folder, relative);
    if (utimensat(AT_FDCWD, path, v->s->times, AT_SYMLINK_NOFOLLOW) != 0) {
        v->failed = !error_system(v->s->err, "cannot set the time of %s", path);
    }
    return true;
}

/* `git diff-index`, with which builds look for changes, trusts the times in the index. As with
 * git, the entry of a file from Git LFS names its pointer. */
static int refresh_entries(git_index *index, const site *s, const part *p, git_repository *repo)
{
    SCOPED(tree, pointers);
    git_oid id;
    int code = p->filled && id_parse(&id, p->tree) ? git_tree_lookup(&pointers, repo, &id) : 0;
    for (size_t i = 0; code == 0 && i < git_index_entrycount(index); i++) {
        git_index_entry e = *git_index_get_byindex(index, i);
        SCOPED(tree_entry, committed);
        if (pointers && git_tree_entry_bypath(&committed, pointers, e.path) == 0) {
            e.id = *git_tree_entry_id(committed);
        }
        e.mtime = (git_index_time){.seconds = (int32_t)s->times[1].tv_sec};
        code = git_index_add(index, &e);
    }
    return code;
}

/* Against the index of its commit, a worktree's changes show in `git status` as they did. */
static bool write_index(const site *s, const part *p, git_repository *repo)
{
    SCOPED(index, index);
    SCOPED(commit, commit);
    SCOPED(tree, tree);
    git_oid id;
    int code = git_repository_index(&index, repo);
    code = code < 0 ? code : refresh_entries(index, s, p, repo);
    if (code == 0 && p->snapshot && id_parse(&id, p->commit)) {
        code = git_commit_lookup(&commit, repo, &id);
        code = code < 0 ? code : git_commit_tree(&tree, commit);
        code = code < 0 ? code : git_index_read_tree(index, tree);
    }
    return (code == 0 && git_index_write(index) == 0) ||
           library_error(s->err, "cannot write the index of %s", git_repository_path(repo));
}

static bool check_out(const site *s, const part *p)
{
    const char *folder = path_join(s->a, s->top, p->path);
    const char *objects = text_format(s->a, "%s/%s/objects", s->pinned->mirrors, p->mirror);
    SCOPED(repository, repo);
    if (repository_make(&repo, folder, false) < 0) {
        return library_error(s->err, "cannot make a repository in %s", folder);
    }
    /* HEAD comes after the files, so that all of them count as new. */
    visit v = {s, folder, false};
    if (!put_text(s, folder, "objects/info/alternates", objects) ||
        !write_files(s, p, repo, folder)) {
        return false;
    }
    folder_walk(folder, set_time, &v);
    if (*p->path) {
        set_time(&v, "", NULL);
    }
    if (v.failed || !p->url) {
        return !v.failed && folder_remove(path_join(s->a, folder, ".git"), s->err);
    }
    return write_index(s, p, repo) && (!p->commit || put_text(s, folder, "HEAD", p->commit)) &&
           put_kept(s, folder, "packed-refs", p->tags) &&
           put_kept(s, folder, "shallow", p->boundary) && introduce(s, p, folder);
}

/* The folder itself stays: it may be a mount point, or some process's current folder. */
static bool empty_folder(arena *a, const char *folder, error *err)
{
    text_list names = folder_list(a, folder);
    for (size_t i = 0; i < names.count; i++) {
        if (!folder_remove(path_join(a, folder, names.items[i]), err)) {
            return false;
        }
    }
    return folder_make(folder, err);
}

/* A crafted tree could put a link where a submodule's folder is expected. */
static bool check_place(const site *s, const part *p)
{
    const char *folder = path_join(s->a, s->top, p->path);
    return text_equal(path_real(s->a, folder), folder) ||
           error_set(s->err, STATUS_NO_ANSWER, "the submodule %s is not a folder of the checkout",
                     p->path);
}

bool source_checkout(const source *pinned, const char *folder, error *err)
{
    SCOPED_ARENA(scratch);
    if (!library_start(scratch, err) || !empty_folder(scratch, folder, err)) {
        return false;
    }
    struct timespec when = {.tv_sec = time(NULL) - AGE_OF_FILES_S};
    site s = {scratch, pinned, path_real(scratch, folder), {when, when}, err};
    if (!s.top) {
        return error_system(err, "cannot find %s", folder);
    }
    for (size_t i = 0; i < pinned->checkouts.count; i++) {
        part p;
        if (!part_decode(&p, scratch, pinned->checkouts.items[i], err) || !check_place(&s, &p) ||
            !check_out(&s, &p)) {
            return false;
        }
    }
    return pinned->checkouts.count > 0 ||
           error_set(err, STATUS_NO_ANSWER, "the record of the source is empty; run again");
}
