/* What a run would do, found without building or installing anything. */
#ifndef CUSWEEP_DRIVER_FORECAST_H
#define CUSWEEP_DRIVER_FORECAST_H

#include "driver/load.h"

typedef struct {
    size_t build;     /* counted from 1; 0 when it needs none */
    long reused_from; /* a run, or 0 */
    verdict verdict;  /* where it is known without a build */
} fate;

typedef struct {
    fate *cells; /* for each cell of the grid; NULL when the plan is too large to look into */
    size_t builds;
    text_list missing; /* the toolchains that are not here yet */
    double expected_s; /* of wall time; negative when earlier runs do not tell */
    long fitting;      /* of the builds, into the budget; likewise, and without one */
    size_t left_out;   /* by a sample; those cells are no longer selected */
} forecast;

/* It takes a toolchain that was never probed to refuse nothing. */
bool forecast_make(forecast *out, const run_options *asked, loaded *file, error *err);

/* The tools of each selected cell. One that is not here has no fingerprint. */
const toolset *tools_here(arena *a, const matrix *m, const grid *g);

/* These install, print a line for each toolchain, and set `*failed` for one that cannot be had. */
task_answer tools_install(arena *a, const toolchain_request *request, bool *failed);

bool tools_install_for_matrix(const run_options *asked, const char *path, bool *failed, error *err);

#endif
