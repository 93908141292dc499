/* What a build made, as against what the checkout brought. */
#ifndef CUSWEEP_BUILD_ARTIFACTS_H
#define CUSWEEP_BUILD_ARTIFACTS_H

#include "build/binary.h"
#include "build/workspace.h"

typedef struct {
    const char *path; /* relative to the workspace */
    binary content;
    bool counts;        /* it is a product, in which device code can prove a cell */
    bool prepared;      /* it is a library that was there after `build.prepare` */
    text_list patterns; /* those of `build.artifacts` that name it */
} artifact;

typedef struct {
    artifact *items;
    size_t count;
} artifact_list;

/* The files of the checkout before the build: each path in the workspace, with a stamp. */
json_t *artifacts_survey(const workspace *w);

/* The binaries that `build.artifacts` names, and those below `products` that are not as surveyed.
 * Where `build.prepare` compiled device code, the surveyed libraries come too. */
artifact_list artifacts_find(const workspace *w, const json_t *before, const char *products);

/* The surveyed objects that hold device code. */
artifact_list artifacts_leftovers(const workspace *w, json_t *before);

/* Shell patterns in which `**` stands for any number of folders. */
bool artifacts_match(const char *pattern, const char *path);

#endif
