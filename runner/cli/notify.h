/* The matrix file's `notify` command. */
#ifndef CUSWEEP_CLI_NOTIFY_H
#define CUSWEEP_CLI_NOTIFY_H

#include "matrix/matrix.h"
#include "model/run.h"

/* Runs it, if what changed in the run is worth telling. False when it failed. */
bool notify_tell(const matrix *m, const run_record *run, const char *site, error *err);

#endif
