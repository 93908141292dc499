/* One build: one execution of the recipe, in a process of its own. */
#ifndef CUSWEEP_BUILD_BUILD_H
#define CUSWEEP_BUILD_BUILD_H

#include "build/slots.h"
#include "matrix/matrix.h"
#include "model/run.h"

/* All that the process needs to know. */
typedef struct {
    const char *cell; /* its id */
    const char *target;
    source source;
    matrix_build build;
    matrix_build concealed; /* `build` as a job is told it, with ${secret.NAME} for credentials */
    toolset tools;
    const char *log;     /* the file that its standard error goes to */
    const char *state;   /* the state folder */
    const char *sandbox; /* the path of bubblewrap, or NULL to do without */
    long jobs;           /* how many compilers it may start at once; they then wait for slots */
    slots slots;
    const char
        *cache; /* the folder of the compiler cache, or NULL. It needs the sandbox's paths. */
} build_order;

extern const field build_order_fields[];

/* Builds below `folder`, which it empties again, and writes the log to standard error. Whatever
 * goes wrong is in the outcome. SIGTERM ends the process, after all that it started. */
outcome build_run(arena *a, const build_order *order, const char *folder);

#endif
