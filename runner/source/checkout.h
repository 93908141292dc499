/* Makes a checkout from the mirrors. A submodule gets a .git folder of its own, not a file that
 * points elsewhere, so nothing in a checkout says where the checkout is. */
#ifndef CUSWEEP_SOURCE_CHECKOUT_H
#define CUSWEEP_SOURCE_CHECKOUT_H

#include "model/run.h"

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

/* The folders of objects that its checkouts borrow: the top's and each submodule's. */
text_list source_borrowed(arena *a, const source *pinned);

/* A digest of the commit, the tags and the depth of the history, submodules included. It is the
 * same on every machine. */
const char *source_identity(arena *a, const source *pinned);

#endif
