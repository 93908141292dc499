/* From a branch, tag or commit as the user names it to one commit. */
#ifndef CUSWEEP_SOURCE_REF_H
#define CUSWEEP_SOURCE_REF_H

#include <git2.h>

#include "base/error.h"

/* An unknown ref is STATUS_USAGE, with a near one. `origin` names the repository in messages. */
bool ref_resolve(git_oid *out, git_repository *repo, const char *ref, const char *origin,
                 error *err);

#endif
