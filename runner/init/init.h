/* Writes a matrix file for a project, and proves it by trials. */
#ifndef CUSWEEP_INIT_INIT_H
#define CUSWEEP_INIT_INIT_H

#include "base/error.h"
#include "driver/options.h"

/* The text of a matrix file in `folder` for the repository, URL or folder `given`. Progress, and
 * what a person must decide, go to standard error. Without `may_try`, none of the project's code
 * runs. */
bool init_compose(const char **text, const run_options *asked, const char *given,
                  const char *folder, bool may_try, error *err);

#endif
