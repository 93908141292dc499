/* A bundle: one run in one file. It is an archive of a header, then every cell of the matrix, then
 * the files that the cells name. docs/machines.md describes it. */
#ifndef CUSWEEP_BUNDLE_BUNDLE_H
#define CUSWEEP_BUNDLE_BUNDLE_H

#include "model/run.h"
#include "store/store.h"

typedef struct {
    const char *root; /* a folder laid out like a state folder */
    run_record *run;  /* its cells that await a check may name their pack */
    store *store;     /* that has its tables of kernels; NULL where they lie below `root` */
    bool artifacts;   /* take the packs along; without this the cells name none */
    bool carried;     /* the packs came in a bundle, and their libraries lie below `root` */
} bundle_content;

#define BUNDLE_KERNELS "kernels/" /* and a digest: the name of a table */

/* Gives each cell that awaits a check its pack, if the state folder has one.
 * Cells of one build get the same. Returns how many got one. */
size_t bundle_find_packs(run_cells *cells, arena *a, const char *state);

/* A log that is gone is left out. It makes that check too. */
bool bundle_write(const bundle_content *content, const char *path, error *err);

/* Any of these may be NULL. They see only cells that are sound, but the bundle may yet turn out
 * to be damaged. A cell lasts for the call. */
typedef struct {
    bool (*on_cell)(void *context, run_cell *c, error *err);

    /* Where to put a file that the bundle has, or NULL to skip it. */
    const char *(*place)(void *context, arena *a, const char *name);
    void *context;
    arena *a; /* for cells that are to outlast the call; or NULL */
} bundle_visitor;

/* Reads the whole file, in bounded memory. Returns its run without the cells, or NULL on failure.
 */
run_record *bundle_read(arena *a, const char *path, const bundle_visitor *visitor, error *err);

/* Reads it into an empty folder. */
bool bundle_unpack(bundle_content *out, arena *a, const char *path, const char *root, error *err);

/* A cell as a bundle has it. A new reference. */
json_t *bundle_cell_json(const run_cell *c);

/* Takes from the cells the packs of 0.1 that hold credentials, with a warning. Returns how many. */
size_t bundle_withhold_revealing(const bundle_content *content);

#endif
