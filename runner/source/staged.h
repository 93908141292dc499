/* The index of a user's repository, in any form that git writes. */
#ifndef CUSWEEP_SOURCE_STAGED_H
#define CUSWEEP_SOURCE_STAGED_H

#include <git2.h>

#include "base/error.h"

/* Afterwards libgit2's own calls on `repo` use it too. The caller frees it. */
bool staged_open(git_index **out, git_repository *repo, error *err);

#endif
