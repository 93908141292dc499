/* Pins one repository or folder in its mirror. Each step holds that mirror's lock and no other,
 * so that two runs cannot wait for each other. */
#ifndef CUSWEEP_SOURCE_PIN_H
#define CUSWEEP_SOURCE_PIN_H

#include <git2.h>

#include "source/checkout.h"
#include "source/snapshot.h"
#include "source/source.h"

typedef struct {
    arena *a; /* the caller's, for the result */
    const source_request *request;
    const char *mirrors;
    text_list skipped; /* the real paths of the state and the mirrors */
    struct {
        part *items;
        size_t count;
    } parts;
    const char *subject; /* of the top commit */
    token token;
    text_list left_empty; /* the paths of submodules */
    text_list warnings;
    error *err;
} resolver;

/* Where one repository comes from. */
typedef struct {
    const char *url;       /* with its credentials; or a path */
    git_repository *local; /* NULL when it is remote, or a plain folder */
    size_t depth;          /* 0 for the top */
} mirror_origin;

typedef struct {
    gitlinks submodules;
    const char *gitmodules; /* that file's text, or NULL */
    text_list lfs_pointers;
    text_list leaving; /* the links that point out of the source */
    bool crafted;      /* it has an entry that git would never write */
} survey;

/* Both fill in `p`, which comes with its path, name and parent. */
bool pin_commit(part *p, survey *found, resolver *r, const mirror_origin *from, const char *ref);
bool pin_snapshot(part *p, survey *found, resolver *r, const mirror_origin *from,
                  const snapshot_spec *spec);

/* These add a repository to `r->parts`, and then its submodules. For a worktree, `link` becomes
 * what stands for it in its parent's tree. */
bool nest_commit(resolver *r, part p, const mirror_origin *from, const char *ref);
bool nest_worktree(git_oid *link, resolver *r, part p, const mirror_origin *from);

/* An unknown ref is STATUS_USAGE, with a near one. `origin` names the repository in messages. */
bool ref_resolve(git_oid *out, git_repository *repo, const char *ref, const char *origin,
                 error *err);

/* False for a .gitmodules with an include section, which git ignores but libgit2 would follow. */
bool survey_accepts_modules(const char *text);

#endif
