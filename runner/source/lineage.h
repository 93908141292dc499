/* Which repository a source is, wherever it lies. These fetch and write nothing. */
#ifndef CUSWEEP_SOURCE_LINEAGE_H
#define CUSWEEP_SOURCE_LINEAGE_H

#include <git2.h>

#include "model/run.h"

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

/* A URL as a home, by its text alone. */
const char *lineage_home(arena *a, const char *url);

bool lineage_has(const lineage *l, const char *commit);

/* Whether `ref` of the source at `url` is at the pinned commit. A NULL `ref` is HEAD. */
bool lineage_is_tip(const source *pinned, const char *url, const char *ref);

#endif
