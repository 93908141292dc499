/* What a project's files say about how to sweep it, as a matrix file. */
#ifndef CUSWEEP_DRIVER_INIT_H
#define CUSWEEP_DRIVER_INIT_H

#include "base/error.h"
#include "driver/options.h"

/* The text of a matrix file in `folder` for the repository, URL or folder `given`. */
bool init_compose(const char **text, const run_options *asked, const char *given,
                  const char *folder, error *err);

#endif
