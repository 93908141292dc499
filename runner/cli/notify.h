/* The matrix file's `notify` command. */
#ifndef CUSWEEP_CLI_NOTIFY_H
#define CUSWEEP_CLI_NOTIFY_H

#include "base/document.h"
#include "matrix/matrix.h"

/* Runs it, if `diff` is worth telling. False when it failed. */
bool notify_tell(const matrix *m, const json_t *diff, const char *site, error *err);

#endif
