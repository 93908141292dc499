/* What a build made, as against what the checkout brought. */
#ifndef CUSWEEP_PROOF_ARTIFACTS_H
#define CUSWEEP_PROOF_ARTIFACTS_H

#include <sys/stat.h>

#include "binary/binary.h"
#include "sandbox/workspace.h"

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

/* Whether a regular file is as the survey found it. */
bool artifacts_unchanged(const json_t *before, const char *path, const struct stat *info);

/* The binaries that `build.artifacts` names, and those below `products` that are not as surveyed.
 * Where `build.prepare` compiled device code, the surveyed libraries come too. */
artifact_list artifacts_find(const workspace *w, const json_t *before, const char *products);

/* The surveyed objects that hold device code. */
artifact_list artifacts_leftovers(const workspace *w, json_t *before);

/* Shell patterns in which `**` stands for any number of folders. */
bool artifacts_match(const char *pattern, const char *path);

/* Sets `files` in a result that passes: each artifact's path, size, SHA-256, and the newest
 * GLIBC, GLIBCXX and CXXABI versions that it needs. */
void record_files(result *r, const workspace *w, const artifact_list *found);

/* Their paths, with those that they need in turn. What a user's machine or torch is expected to
 * bring is left out, as it is for the load check. */
text_list needed_libraries(const workspace *w, const artifact_list *products);

#endif
