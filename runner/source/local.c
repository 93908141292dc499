#include "source/local.h"

#include <git2/sys/repository.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "source/library.h"

/* Whether the user trusts a repository that belongs to someone else. */

#define SETTING "safe.directory"

typedef struct {
    arena *a;
    const char *path;
    bool trusted;
} question;

static bool lies_in(const question *q, const char *folder)
{
    const char *real = folder ? path_real(q->a, folder) : NULL;
    return real && path_below(q->path, real);
}

/* An empty value forgets the earlier ones. */
static void consider(question *q, const char *value)
{
    if (!value || !*value) {
        q->trusted = false;
    } else if (text_ends(value, "/*")) {
        q->trusted |= lies_in(q, text_slice(q->a, value, strlen(value) - 1));
    } else {
        q->trusted |= text_equal(value, "*") || text_equal(path_real(q->a, value), q->path);
    }
}

static int consider_setting(const git_config_entry *setting, void *q)
{
    consider(q, setting->value);
    return 0;
}

static void consider_file(question *q, const char *path)
{
    SCOPED(config, config);
    if ((path ? git_config_open_ondisk(&config, path) : git_config_open_default(&config)) == 0) {
        git_config_get_multivar_foreach(config, SETTING, NULL, consider_setting, q);
    }
}

static void consider_variables(question *q)
{
    long count = variable("GIT_CONFIG_COUNT") ? strtol(variable("GIT_CONFIG_COUNT"), NULL, 10) : 0;
    for (long i = 0; i < count; i++) {
        const char *key = variable(text_format(q->a, "GIT_CONFIG_KEY_%ld", i));
        if (!key) {
            return;
        }
        if (strcasecmp(key, SETTING) == 0) {
            consider(q, variable(text_format(q->a, "GIT_CONFIG_VALUE_%ld", i)));
        }
    }
}

/* By safe.directory, in the forms that today's git knows and libgit2 1.5 does not; or because a CI
 * service has made that checkout for this job. `path` has no links. */
static bool trust_covers(const char *path)
{
    SCOPED_ARENA(a);
    question q = {a, path, false};
    consider_file(&q, NULL);
    if (variable("GIT_CONFIG_GLOBAL")) {
        consider_file(&q, variable("GIT_CONFIG_GLOBAL"));
    }
    consider_variables(&q);
    /* The runner checks out as itself, and the job's container has another user. */
    return q.trusted || lies_in(&q, variable("GITHUB_WORKSPACE")) ||
           lies_in(&q, variable("CI_PROJECT_DIR"));
}

/* libgit2 reads no split or sparse index and, before 1.8, none without a checksum. The git that
 * wrote such an index lists it. */

/* "TAG MODE ID STAGE\tPATH". A conflict's sides become one entry, which is all that is needed. */
static int add_row(git_index *index, const char *row)
{
    const char *tab = strchr(row, '\t');
    char *id = NULL;
    if (!tab || tab - row < ID_DIGITS) {
        return -1;
    }
    git_index_entry e = {.path = tab + 1, .mode = (uint32_t)strtoul(row + 1, &id, 8)};
    e.flags_extended = *row == 'S' ? GIT_INDEX_ENTRY_SKIP_WORKTREE : 0;
    return git_oid_fromstrn(&e.id, id + 1, ID_DIGITS) < 0 ? -1 : git_index_add(index, &e);
}

/* The repository's own settings must start no program, and fetch nothing. */
static process_spec listing_command(arena *a, git_repository *repo)
{
    const char *own = git_repository_path(repo);
    process_spec spec = {.folder = git_repository_workdir(repo), .quiet_errors = true};
    text_list_add_all(a, &spec.argv, "git", "--git-dir", own, "--work-tree", ".", "-c",
                      "core.fsmonitor=", "ls-files", "-z", "-t", "--stage", NULL);
    text_list_add_all(a, &spec.env, text_format(a, "GIT_INDEX_FILE=%sindex", own),
                      "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", NULL);
    return spec;
}

bool staged_open(git_index **out, git_repository *repo, error *err)
{
    SCOPED_ARENA(a);
    if (git_repository_index(out, repo) == 0) {
        return true;
    }
    const char *top = git_repository_workdir(repo);
    const char *problem = text_copy(a, library_problem());
    size_t size = 0;
    const char *rows = NULL;
    process_spec spec = listing_command(a, repo);
    spec.captured = &size;
    if (process_capture(&rows, a, &spec) != 0) {
        return error_set(err, STATUS_NO_ANSWER,
                         "cannot read the index of %s: %s; see that git is on PATH, and that `git "
                         "ls-files` works there",
                         top, problem);
    }
    int code = git_index_new(out);
    for (const char *row = rows; code == 0 && row < rows + size; row += strlen(row) + 1) {
        code = add_row(*out, row);
    }
    return (code == 0 && git_repository_set_index(repo, *out) == 0) ||
           library_error(err, "cannot read the index of %s", top);
}

bool local_is_repository(const char *path)
{
    SCOPED_ARENA(scratch);
    return path_exists(path_join(scratch, path, ".git")) ||
           (path_exists(path_join(scratch, path, "HEAD")) &&
            path_is_folder(path_join(scratch, path, "objects")) &&
            path_is_folder(path_join(scratch, path, "refs")));
}

bool local_is_inside(const char *top, const char *path)
{
    SCOPED_ARENA(scratch);
    const char *real = path_real(scratch, top);
    const char *expected = real ? path_join(scratch, real, path) : NULL;
    return real && *path != '/' && text_equal(path_real(scratch, expected), expected) &&
           path_is_folder(expected);
}

static bool is_foreign(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && info.st_uid != geteuid();
}

static void release(void *repo)
{
    git_repository_free(repo);
}

static int open_with(git_repository **out, arena *a, const char *path, unsigned flags)
{
    int code = git_repository_open_ext(out, path, GIT_REPOSITORY_OPEN_NO_SEARCH | flags, NULL);
    if (code == 0) {
        arena_defer(a, release, *out);
    }
    return code;
}

static void check_owners_again(void *before)
{
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, *(int *)before);
}

/* libgit2 opens submodules by itself too, so this cannot be decided for each. */
static void overlook_owners(arena *a)
{
    int *before = arena_alloc(a, 1, sizeof *before);
    git_libgit2_opts(GIT_OPT_GET_OWNER_VALIDATION, before);
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
    arena_defer(a, check_owners_again, before);
}

static const char *format_advice(const char *problem)
{
    if (strstr(problem, "refstorage")) {
        return "; libgit2 reads no reftable, so run `git refs migrate --ref-format=files` there";
    }
    return strstr(problem, "object") && strstr(problem, "format")
               ? "; libgit2 reads no SHA-256 repository, so sweep a copy of its files without .git"
               : "";
}

git_repository *local_open(arena *a, const char *path, error *err)
{
    git_repository *repo = NULL;
    if (trust_covers(path)) {
        overlook_owners(a);
    }
    int code = open_with(&repo, a, path, 0);
    if (code == 0) {
        return repo;
    }
    /* libgit2 1.5 says "not found" when safe.directory is not set at all. */
    if (code == GIT_EOWNER ||
        (code == GIT_ENOTFOUND && (is_foreign(path) || is_foreign(path_join(a, path, ".git"))))) {
        error_describe(err, STATUS_NO_ANSWER,
                       "the repository %s belongs to another user; if you trust it, run: git "
                       "config --global --add safe.directory %s",
                       path, text_quote(a, path));
    } else {
        error_describe(err, STATUS_NO_ANSWER, "cannot open the repository %s: %s%s", path,
                       library_problem(), format_advice(library_problem()));
    }
    return NULL;
}

static git_repository *holding(arena *a, const char *path, unsigned flags, const git_oid *id)
{
    git_repository *repo = NULL;
    SCOPED(commit, commit);
    return open_with(&repo, a, path, flags) == 0 && git_commit_lookup(&commit, repo, id) == 0
               ? repo
               : NULL;
}

git_repository *local_submodule(arena *a, git_repository *parent, const char *path,
                                const char *name, const git_oid *commit)
{
    const char *top = git_repository_workdir(parent);
    git_repository *found =
        top && local_is_inside(top, path) ? holding(a, path_join(a, top, path), 0, commit) : NULL;
    /* Git keeps it here even when this branch has it at another path, or not at all. */
    const char *homes[] = {git_repository_path(parent), git_repository_commondir(parent)};
    for (size_t i = 0; !found && name && !strstr(name, "..") && i < COUNT_OF(homes); i++) {
        const char *folder = text_format(a, "%smodules/%s", homes[i], name);
        found = holding(a, folder, GIT_REPOSITORY_OPEN_BARE, commit);
    }
    return found;
}

const char *local_identity(arena *a, git_repository *repo)
{
    return path_absolute(a, NULL, git_repository_commondir(repo));
}

const char *local_folder(arena *a, git_repository *repo)
{
    const char *top = git_repository_workdir(repo);
    return path_absolute(a, NULL, top ? top : git_repository_path(repo));
}

const char *local_setting(arena *a, git_repository *repo, const char *key)
{
    SCOPED(config, config);
    return git_repository_config(&config, repo) == 0 ? config_text(a, config, key) : NULL;
}

static bool is_below_any(const char *path, const text_list *folders)
{
    for (size_t i = 0; i < folders->count; i++) {
        if (path_below(path, folders->items[i])) {
            return true;
        }
    }
    return false;
}

/* A sparse checkout lacks files on purpose, and libgit2 takes Git LFS content for an edit. */
static bool is_expected(git_repository *repo, git_index *index, const git_status_entry *e)
{
    const char *path = e->head_to_index ? NULL : e->index_to_workdir->old_file.path;
    const git_index_entry *known = path ? git_index_get_bypath(index, path, 0) : NULL;
    const char *filter = NULL;
    return known && ((known->flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE) ||
                     (git_attr_get(&filter, repo, 0, path, "filter") == 0 &&
                      GIT_ATTR_HAS_VALUE(filter) && text_equal(filter, "lfs")));
}

const char *local_changes(arena *a, git_repository *repo, const text_list *skipped)
{
    if (git_repository_is_bare(repo)) {
        return NULL;
    }
    const char *top = local_folder(a, repo);
    git_status_options options;
    git_status_options_init(&options, GIT_STATUS_OPTIONS_VERSION);
    options.flags = GIT_STATUS_OPT_INCLUDE_UNTRACKED | GIT_STATUS_OPT_RECURSE_UNTRACKED_DIRS |
                    GIT_STATUS_OPT_NO_REFRESH;
    SCOPED(index, index);
    SCOPED(status_list, changes);
    error why;
    if (!staged_open(&index, repo, &why)) {
        return text_format(a, "uncommitted changes would go unnoticed: %s", why.text);
    }
    if (git_status_list_new(&changes, repo, &options) < 0) {
        return text_format(a, "cannot tell whether %s has uncommitted changes: %s", top,
                           library_problem());
    }
    for (size_t i = 0; i < git_status_list_entrycount(changes); i++) {
        SCOPED_ARENA(scratch);
        const git_status_entry *e = git_status_byindex(changes, i);
        const git_diff_delta *delta = e->head_to_index ? e->head_to_index : e->index_to_workdir;
        if (!is_below_any(path_join(scratch, top, delta->new_file.path), skipped) &&
            !is_expected(repo, index, e)) {
            return text_format(a,
                               "%s has uncommitted changes, such as %s, which are not built; "
                               "\"run --worktree\" builds the files as they are",
                               top, delta->new_file.path);
        }
    }
    return NULL;
}
