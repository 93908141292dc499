/* What a repository's commits and tags say. These only read: they fetch and write nothing. */
#ifndef CUSWEEP_SOURCE_COMMITS_H
#define CUSWEEP_SOURCE_COMMITS_H

#include <git2.h>

#include "model/run.h"

/* Which repository a source is, wherever it lies. These fetch and write nothing. */

typedef struct {
    /* HOST/PATH of a remote source or of a clone's origin, whatever the protocol and the user; else
     * an absolute path. */
    const char *home;
    const char *root;            /* its first commit, where the home is a path; or NULL */
    struct git_repository *repo; /* NULL unless it is a local repository */
    bool whole;                  /* it is one, and not shallow */
} lineage;

/* It lasts as long as the arena. `ref` may be NULL. What cannot be read is left out. */
lineage lineage_of(arena *a, const char *url, const char *ref);

/* The remote `origin` of the local repository at `url`, or NULL. */
const char *lineage_origin(arena *a, const char *url);

/* A URL as a home, by its text alone. */
const char *lineage_home(arena *a, const char *url);

bool lineage_has(const lineage *l, const char *commit);

/* Whether `ref` of the source at `url` is at the pinned commit. A NULL `ref` is HEAD. */
bool lineage_is_tip(const source *pinned, const char *url, const char *ref);

typedef struct commit_graph commit_graph;

/* It lasts as long as the arena, which also gets what the functions below return. NULL on failure.
 */
commit_graph *commits_open(arena *a, const source *pinned, error *err);

/* Each tag with its commit. */
pairs commits_tags(const commit_graph *h);

/* First the first. */
text_list commits_parents(const commit_graph *h, const char *commit);

/* The newest commit that both descend from, which may be one of them; or NULL. */
const char *commits_base(const commit_graph *h, const char *one, const char *other);

/* A line of commits from `from` to `to`, both included, each a parent of the next; first parents
 * where there is a choice. Empty when there is none. */
text_list commits_line(const commit_graph *h, const char *from, const char *to);

/* Whether one of the last thousand commits up to this one removed a file whose path ends so. */
bool commits_removed(const commit_graph *h, const char *commit, const char *ending);

#endif
