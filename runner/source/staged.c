/* libgit2 reads no split or sparse index and, before 1.8, none without a checksum. The git that
 * wrote such an index lists it. */
#include "source/staged.h"

#include <git2/sys/repository.h>
#include <stdlib.h>
#include <string.h>

#include "base/process.h"
#include "source/library.h"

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
