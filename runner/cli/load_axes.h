/* The axes that only the project's files can show to be unread. */
#ifndef CUSWEEP_CLI_LOAD_AXES_H
#define CUSWEEP_CLI_LOAD_AXES_H

#include "matrix/matrix.h"
#include "model/run.h"

/* For a matrix whose recipe has been detected. It may check the source out at `scratch`, and
 * removes that again. */
bool load_check_axes(const matrix *m, const source *pinned, const char *scratch, error *err);

#endif
