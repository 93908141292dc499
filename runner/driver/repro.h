/* From a stored cell to a shell in it. */
#ifndef CUSWEEP_DRIVER_REPRO_H
#define CUSWEEP_DRIVER_REPRO_H

#include "driver/options.h"
#include "repro/repro.h"

/* The run's recipe: from the matrix file at `path` or, where that is NULL, as the run kept it. */
bool repro_recall(kept_run *out, const run_options *asked, const run_record *run, const char *id,
                  const char *path, error *err);

/* Works in `out`, or else in a temporary folder. Returns the shell's exit code. */
status repro_open_shell(const run_options *asked, const run_record *run, repro_case *c,
                        bool sandboxed, const char *out, error *err);

#endif
