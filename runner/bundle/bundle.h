/* A bundle: one run in one file. It is an archive of a header, then every cell of the matrix, then
 * the files that the cells name. docs/shards.md describes it. */
#ifndef CUSWEEP_BUNDLE_BUNDLE_H
#define CUSWEEP_BUNDLE_BUNDLE_H

#include "build/archive.h"

typedef struct {
    const char *root; /* a folder laid out like a state folder */
    const json_t *header;
    json_t *cells;  /* those that await a check may name their "pack" */
    bool artifacts; /* take the packs along; without this the cells lose that member */
    bool carried;   /* the packs came in a bundle, and their libraries lie below `root` */
} bundle_content;

/* Gives each cell of store_part_cells that awaits a check its "pack", if the state folder has one.
 * Cells of one build get the same. Returns how many got one. */
size_t bundle_find_packs(json_t *cells, const char *state);

/* Refuses a path that has a file of another kind. */
bool bundle_may_replace(const char *path, error *err);

/* A log that is gone is left out. It makes that check too. */
bool bundle_write(const bundle_content *content, const char *path, error *err);

/* Any of these may be NULL. They see only records that are sound, but the bundle may yet turn out
 * to be damaged. A record lasts for the call, unless a reference is taken. */
typedef struct {
    bool (*on_cell)(void *context, json_t *row, error *err);

    /* Where to put a file that the bundle has, or NULL to skip it. */
    const char *(*place)(void *context, arena *a, const char *name);
    void *context;
} bundle_visitor;

/* Reads the whole file, in bounded memory. Returns its header, or NULL on failure. */
json_t *bundle_read(arena *a, const char *path, const bundle_visitor *visitor, error *err);

/* Reads it into an empty folder. */
bool bundle_unpack(bundle_content *out, arena *a, const char *path, const char *root, error *err);

#endif
