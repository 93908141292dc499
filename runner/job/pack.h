/* A pack: the folders of a build that passed, kept for `check.gpu`. It is an archive whose first
 * record is the manifest. */
#ifndef CUSWEEP_JOB_PACK_H
#define CUSWEEP_JOB_PACK_H

#include "base/zipfile.h"
#include "proof/proof.h"

typedef struct {
    build_order order;   /* concealed; of its source, only the subdir is left */
    const char *root;    /* the workspace as the build saw it */
    const char *machine; /* the kind of processor */
    text_list
        fatbins; /* for each of the project's sources, the parts in its fat binary, joined by + */
    text_list folders;   /* that hold the shared libraries that were built, in the workspace */
    text_list libraries; /* the toolchain's shared libraries that the products need */
} manifest;

/* Where the pack of a cell that this run built is, relative to the state folder. */
const char *pack_path(arena *a, long run, const char *cell_id);

/* Where a bundle has one of a manifest's libraries. */
const char *pack_library_path(arena *a, const char *library);

/* Reads as far as the manifest. NULL on failure. */
zipfile *pack_open(manifest *out, arena *a, const char *path, error *err);

/* Whether its recipe has a credential as plain text, as an earlier release left it. */
bool pack_is_revealing(const char *path);

/* Unpacks the rest into a new workspace, and corrects the workspace's path in text files. Nothing
 * is written outside it. Unless the pack is `trusted`, no link leads there either. `missing` gets
 * the names of the credentials whose stand-ins had to stay. */
bool pack_unpack(text_list *missing, zipfile *from, const manifest *about, const workspace *w,
                 bool trusted, error *err);

/* Packs what is in the home folder, and what the checkout has that is not as in `before`. Returns a
 * digest of that, which leaves out the insides of .git folders; NULL on failure. */
const char *pack_write_changes(const char *path, const workspace *w, const json_t *before,
                               error *err);

/* Makes the same changes in another workspace. */
bool pack_apply_changes(const char *path, const workspace *w, error *err);

/* Does nothing unless the order has a GPU check and the cell passes. It may add notes, and makes
 * the result `error` when nothing can be kept. */
void keep_for_gpu(result *r, const workspace *w, const evidence *seen);

#endif
