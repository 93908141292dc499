/* Which runs and files `gc` removes. */
#ifndef CUSWEEP_PRUNE_PRUNE_H
#define CUSWEEP_PRUNE_PRUNE_H

#include "prune/stock.h"
#include "store/prune.h"

/* A limit that is negative is not set. */
typedef struct {
    const char *name; /* only runs of this matrix may go; or NULL */
    double age_s;
    long keep;
    double bytes;
    bool dry; /* the database is left as it is */
} prune_limits;

typedef struct {
    aged_runs removed; /* their `kept` names the limit instead */
    aged_runs kept;    /* those that a limit would have removed */
    stock files;       /* the doomed ones are still there */
    double before[AREA_COUNT], after[AREA_COUNT];
} pruning;

/* Removes runs from the database in one transaction, and dooms the files that nothing needs any
 * more. So whenever the process dies, no row lacks its files, and the next call finds the rest. */
bool prune_runs(pruning *out, arena *a, store *s, const char *state, const prune_limits *limits,
                error *err);

/* Sets `sizes` to what each area takes. */
void prune_measure(double *sizes, const stock *files);

double prune_total(const double *sizes);

#endif
