/* One sweep as the options ask for it: what `run` and `bisect` share. */
#ifndef CUSWEEP_DRIVER_LAUNCH_H
#define CUSWEEP_DRIVER_LAUNCH_H

#include "driver/load.h"
#include "schedule/sweep.h"

/* Sets up all of `out` but its source, and settles the name of the matrix. The state must be
 * claimed. */
bool launch_prepare(sweep *out, const run_options *asked, loaded *file, error *err);

typedef enum {
    SWEEP_WHOLE, /* a run of the matrix's history */
    SWEEP_STEP,  /* one of a search, which is silent and has no budget */
    SWEEP_BASE   /* what --against builds at its base */
} sweep_role;

/* Starts or resumes the run of `s->source`, sets `s->run`, and decides its cells. */
bool launch_sweep(sweep *s, const run_options *asked, sweep_role role, error *err);

/* The parts of these, each in a file of its name. */

bool launch_knows_executor(const char *name);

/* Sets `s->sandbox`, and says once what is lost without it. */
bool launch_sandbox(sweep *s, const run_options *asked, error *err);

/* Keeps the sweep from reusing a pass that awaits its GPU check, where the kept build is gone. */
bool launch_gpu_prepare(const sweep *s, error *err);

/* Runs `check.gpu` for the run's passing cells that a GPU fits. */
bool launch_gpu(const sweep *s, error *err);

#endif
