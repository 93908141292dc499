/* A mirror: a bare repository that only ever gains objects, so that checkouts can borrow them. */
#ifndef CUSWEEP_SOURCE_MIRROR_H
#define CUSWEEP_SOURCE_MIRROR_H

#include "base/text.h"
#include "source/https.h"

/* Where a mirror has its remote's HEAD. */
#define REMOTE_HEAD "refs/cusweep/HEAD"

typedef struct {
    const char *name; /* of its folder, among the mirrors */
    const char *path;
    git_repository *repo;
    git_odb *objects;
} mirror;

/* Opens or makes the mirror of a public URL or a path. It is locked until the arena is freed. */
mirror *mirror_open(arena *a, const char *mirrors, const char *origin, error *err);

/* Starts a damaged mirror afresh. */
bool mirror_reset(mirror *m, error *err);

/* Removes the drafts that a killed process left. */
void mirror_tidy(const mirror *m);

bool mirror_has(const mirror *m, const git_oid *id);

/* Stores a file byte for byte. On failure, libgit2 has the reason. */
bool mirror_add_file(git_oid *out, const mirror *m, const char *path);

/* Stores a text under its digest, so that it never changes. Returns its path from the folder of
 * the mirrors, or NULL. */
const char *mirror_keep(arena *a, const mirror *m, const char *text, error *err);

typedef struct {
    const char *url;    /* with its credentials */
    const char *wanted; /* fetched too when it is a whole commit id or like refs/pull/7/head */
    token token;
    bool progress;
} fetch_request;

/* Makes the mirror's branches, tags and HEAD those of the remote. */
bool mirror_fetch(mirror *m, const fetch_request *request, error *err);

/* Copies a commit of a local repository with its history, and the tags in that history. */
bool mirror_copy(mirror *m, git_repository *from, const git_oid *commit, error *err);

/* The commits whose parents a shallow origin did not have, one to a line. */
const char *mirror_boundary(arena *a, const mirror *m);

/* Each reference can be read, and so can what it names. */
bool health_of_refs(const mirror *m);

/* The commits before this one can be read, as `git describe` in a build needs. */
bool health_of_history(const mirror *m, const git_oid *commit, error *err);

/* Reads every object, which takes about as long as the first fetch did. */
bool health_of_objects(const mirror *m);

typedef struct watch watch;

/* Of all that it changes in memory, only `err` reaches the caller. */
typedef bool watched_work(const void *context, watch *w, error *err);

typedef struct {
    const mirror *m;
    const fetch_request *request;
    text_list refspecs;
} transfer_order;

#endif
