/* One repository of a pinned source: the top, or a submodule. `source.checkouts` holds them as
 * JSON, each after its parent. */
#ifndef CUSWEEP_SOURCE_PART_H
#define CUSWEEP_SOURCE_PART_H

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *path;   /* from the top; "" for the top itself */
    const char *url;    /* without credentials; NULL for a plain folder */
    const char *commit; /* NULL for a plain folder, and before a first commit */
    const char *tree;
    const char *filled; /* the tree with Git LFS content in place of pointers; or NULL */
    bool snapshot; /* the tree holds files as they were on disk, so no filter may change them */
    /* For a submodule that .gitmodules lists: its name there, and its parent's path. */
    const char *name, *parent;
    /* Paths from the folder of the mirrors. The last two are git's packed-refs and shallow. */
    const char *mirror, *tags, *boundary;
} part;

const char *part_encode(arena *a, const part *p);
bool part_decode(part *out, arena *a, const char *text, error *err);

#endif
