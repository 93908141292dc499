/* Pins one repository or folder in its mirror. Each step holds that mirror's lock and no other,
 * so that two runs cannot wait for each other. */
#ifndef CUSWEEP_SOURCE_PIN_H
#define CUSWEEP_SOURCE_PIN_H

#include "source/part.h"
#include "source/source.h"
#include "source/survey.h"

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
} origin;

/* Both fill in `p`, which comes with its path, name and parent. */
bool pin_commit(part *p, survey *found, resolver *r, const origin *from, const char *ref);
bool pin_snapshot(part *p, survey *found, resolver *r, const origin *from,
                  const snapshot_spec *spec);

/* These add a repository to `r->parts`, and then its submodules. For a worktree, `link` becomes
 * what stands for it in its parent's tree. */
bool nest_commit(resolver *r, part p, const origin *from, const char *ref);
bool nest_worktree(git_oid *link, resolver *r, part p, const origin *from);

#endif
