/* Reading the user's own repositories. Nothing here writes to one. */
#ifndef CUSWEEP_SOURCE_LOCAL_H
#define CUSWEEP_SOURCE_LOCAL_H

#include <git2.h>

#include "base/error.h"
#include "base/text.h"

/* Whether the folder is the top of a repository, bare or not. */
bool local_is_repository(const char *path);

/* It belongs to the arena. NULL on failure. Trust in another user's repository extends to its
 * submodules, for as long as the arena lasts. */
git_repository *local_open(arena *a, const char *path, error *err);

/* Whether `path` is a folder below `top`, and reached through no link. */
bool local_is_inside(const char *top, const char *path);

/* The repository of an initialised submodule that holds `commit`, or NULL. `name` may be NULL. */
git_repository *local_submodule(arena *a, git_repository *parent, const char *path,
                                const char *name, const git_oid *commit);

/* What names its mirror: the same for all worktrees of one repository. */
const char *local_identity(arena *a, git_repository *repo);

/* Its working folder or, when it is bare, its own; with no final slash. */
const char *local_folder(arena *a, git_repository *repo);

const char *local_setting(arena *a, git_repository *repo, const char *key);

/* A warning when its files differ from HEAD, apart from those below `skipped`; or NULL. */
const char *local_changes(arena *a, git_repository *repo, const text_list *skipped);

/* The index of a user's repository, in any form that git writes. */

/* Afterwards libgit2's own calls on `repo` use it too. The caller frees it. */
bool staged_open(git_index **out, git_repository *repo, error *err);

#endif
