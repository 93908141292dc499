/* One cell's build, to be done again by hand. */
#ifndef CUSWEEP_REPRO_REPRO_H
#define CUSWEEP_REPRO_REPRO_H

#include "sandbox/workspace.h"

#define REPRO_BUILD_COMMAND "cusweep-build"

/* A workspace writes drafts beside itself, so it is this folder within one that is ours. */
#define REPRO_WORKSPACE "cell"

typedef struct {
    const run_cell *row; /* the cell, as the store has it */
    matrix matrix;       /* only its build keys, pins and skipped submodules */
    grid grid;           /* of this one cell */
    build_order order;   /* without tools, until repro_provide */
} repro_case;

/* No more of the matrix file than this: its URL and its notify command may hold credentials. */
typedef struct {
    source source;
    matrix_build build; /* with ${matrix.AXIS} and ${secret.NAME} in it */
    matrix_pins pins;
    text_list skip_submodules;
    bool sandboxed;
    const char *file; /* the matrix file, which has the credentials */
} kept_run;

repro_case repro_case_of(arena *a, const run_record *run, const run_cell *row,
                         const kept_run *kept);

/* The request for the release that the cell had: `latest` and `13` may stand for another by now. */
toolchain_request repro_as_it_was(arena *a, const repro_case *c, toolchain_request request);

/* Finds or installs the cell's tools as a sweep would, but `latest` as it was then. `warnings` gets
 * a line for each that is no longer the same. */
bool repro_provide(repro_case *c, text_list *warnings, arena *a, error *err);

/* Fills `folder` as for a build, and runs a shell there until it ends, which gives `*code`. */
bool repro_shell(int *code, const repro_case *c, const char *folder, error *err);

/* A shell script that does the same without cusweep. NULL on failure. */
const char *repro_script(arena *a, const repro_case *c, error *err);

kept_run kept_of(const source *pinned, const matrix *m, bool sandboxed);

bool kept_write(const kept_run *kept, const char *state, long run, error *err);

/* False for a run that has none: an imported one, or one of format 1. */
bool kept_read(kept_run *out, arena *a, const char *state, long run);

/* Makes the credentials of the recipe known to secrets_reveal, as far as the file still has them.
 */
void kept_recall_secrets(const kept_run *kept);

#endif
