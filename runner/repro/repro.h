/* One cell's build, to be done again by hand. */
#ifndef CUSWEEP_REPRO_REPRO_H
#define CUSWEEP_REPRO_REPRO_H

#include "build/build.h"
#include "repro/kept.h"

#define REPRO_BUILD_COMMAND "cusweep-build"

/* A workspace writes drafts beside itself, so it is this folder within one that is ours. */
#define REPRO_WORKSPACE "cell"

typedef struct {
    const run_cell *row; /* the cell, as the store has it */
    matrix matrix;       /* only its build keys, pins and skipped submodules */
    grid grid;           /* of this one cell */
    build_order order;   /* without tools, until repro_provide */
} repro_case;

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

#endif
