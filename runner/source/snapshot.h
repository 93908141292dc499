/* Stores a folder's files in a mirror, byte for byte, so that later edits change nothing. */
#ifndef CUSWEEP_SOURCE_SNAPSHOT_H
#define CUSWEEP_SOURCE_SNAPSHOT_H

#include "source/mirror.h"

/* A submodule's place in a tree. */
typedef struct {
    const char *path;
    git_oid id;
} gitlink;

typedef struct {
    gitlink *items;
    size_t count;
} gitlinks;

typedef struct {
    const char *root;
    const text_list *skipped; /* folders that are no part of it */
    /* For a worktree; a plain folder has none of these. */
    git_repository *repo;
    git_index *index;
    gitlinks submodules;
} snapshot_spec;

bool snapshot_take(git_oid *tree, const mirror *m, const snapshot_spec *spec, error *err);

#endif
