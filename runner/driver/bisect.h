/* Finds the commit that broke a cell, by sweeping that cell alone at earlier commits. */
#ifndef CUSWEEP_DRIVER_BISECT_H
#define CUSWEEP_DRIVER_BISECT_H

#include "driver/options.h"
#include "schedule/sweep.h"

/* A commit that was tried, with the cell of its run; that is NULL where it could not be built. */
typedef struct {
    const char *commit;
    const run_cell *cell;
} bisect_step;

typedef struct {
    source guilty;       /* its commit is NULL without an answer */
    const char *why_not; /* then this says why */
    text_list suspects; /* and, where commits could not be decided, one of these is the first bad */
    struct {
        bisect_step *items;
        size_t count;
    } steps;
} bisect_result;

/* `prepared` comes from launch_prepare; `good` and `bad` are commits. False when it could not go
 * on; that there is no answer is not a failure. */
bool bisect_search(bisect_result *out, const run_options *asked, const sweep *prepared,
                   const cell *c, const source *good, const source *bad, error *err);

/* Pins the matrix's source at a ref, whatever --ref and --worktree say. `m` may gain its recipe. */
bool load_source_at(source *out, const run_options *asked, matrix *m, const char *ref, error *err);

#endif
