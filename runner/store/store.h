/* results.db: runs, their builds and their cells. */
#ifndef CUSWEEP_STORE_STORE_H
#define CUSWEEP_STORE_STORE_H

#include "matrix/matrix.h"
#include "model/run.h"

typedef struct store store;

/* Opens the database of a state folder until the arena is freed, and brings it to this version's
 * format. Without `create`, a missing one is an error, and one that is another user's or has no
 * room is only read. One that is damaged or newer is refused and left as it is. NULL on failure. */
store *store_open(arena *a, const char *state, bool create, error *err);

/* What is written between these two is stored whole or not at all. store_end commits when `keep`
 * is true, and returns whether it did. */
bool store_begin(store *s, error *err);
bool store_end(store *s, bool keep, error *err);

typedef struct {
    const matrix *matrix;
    const grid *grid;
    const source *source;
    bool isolate;
    run_purpose purpose;
    const char *branch; /* whose history it joins; NULL: that of the matrix file's own ref */

    /* A run is resumed only under the same `conditions`, and while the verdict of each of its cells
     * stands. Either may be NULL. */
    const char *conditions;
    bool (*stands)(void *context, const run_cell *c);
    void *context;
} run_subject;

typedef struct {
    long number;
    bool resumed;
    bool *open; /* for each cell: whether it is still to be decided */
} run_start;

/* Resumes the unfinished run of the same source, branch, matrix and selection, or begins a new one.
 * A resumed run tries its `error` cells again. */
bool store_start_run(run_start *out, arena *a, store *s, const run_subject *subject, error *err);

/* Adds to the run's time. Unless it is finished, it can be resumed. */
bool store_leave_run(store *s, long run, double wall_s, bool finished, error *err);

/* What a run is compared with. */
typedef struct {
    long run;       /* 0: the one before on its branch, or else on the file's own ref */
    bool announced; /* only runs that `notify` has dealt with count */
} baseline;

/* Run 0 is the latest. With `since`, it has what store_compare adds. NULL on failure. */
run_record *store_read_run(arena *a, store *s, long number, const baseline *since, error *err);

/* The same, completed by history_derive. `since` is {0} for the run before it. */
run_record *store_read_derived(arena *a, store *s, long number, baseline since, error *err);

/* The latest run of the matrix with this name or, when that is NULL, of any. 0 on failure. */
long store_latest_run(store *s, const char *name, error *err);

/* The same of the runs that stand for their matrix: those of its file's own ref or, where it has
 * none yet, all. */
long store_front_run(store *s, const char *name, error *err);

/* The latest run that has a log for this cell, or 0. `name` is that of its matrix, or NULL. */
long store_last_run_with(store *s, const char *name, const char *cell_id);

#endif
