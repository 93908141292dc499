/* Writes a matrix file for a project, and proves it by trials. */
#ifndef CUSWEEP_INIT_INIT_H
#define CUSWEEP_INIT_INIT_H

#include "base/error.h"
#include "driver/options.h"

/* What may be done with the project. */
typedef enum {
    INIT_READS,  /* none of its code runs */
    INIT_TRIES,  /* without the network */
    INIT_FETCHES /* build.fetch runs too */
} init_leave;

/* The text of a matrix file in `folder` for the repository, URL or folder `given`. Progress, and
 * what a person must decide, go to standard error. */
bool init_compose(const char **text, const run_options *asked, const char *given,
                  const char *folder, init_leave leave, error *err);

#endif
