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
    build_guide guide;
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

/* Takes the cells that are still pending out of the run, as --only would have. */
bool store_leave_out(store *s, long run, const coverage *decided, error *err);

/* Adds to the run's time. Unless it is finished, it can be resumed. */
bool store_leave_run(store *s, long run, double wall_s, bool finished, error *err);

/* What a run is compared with. */
typedef struct {
    long run; /* 0: the base of its --against, the one before on its branch, or else on the file's
                 own ref */
    bool announced; /* only runs that `notify` has dealt with count */
} baseline;

typedef struct {
    const source *source;
    long run;          /* that decided there the cells which do not pass; or 0 */
    text_list added;   /* the cells that the matrix file did not have there */
    bool other_recipe; /* the file was another there */
} against_base;

/* Makes that the baseline of a finished run. */
bool store_note_against(store *s, long run, const against_base *base, error *err);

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

/* Sets `run->changes`, and what each cell was, for history_compare. A cell's earlier verdict may be
 * older than the run that is compared with. */
bool store_compare(run_record *run, arena *a, store *s, baseline since, error *err);

/* Notes that `notify` has told of a run, or had nothing to tell. */
bool store_announce(store *s, long run, error *err);

/* Run 0 is the latest. A failure gives none. */
text_list store_cell_ids(arena *a, store *s, long run);

typedef struct {
    run_record run;        /* without its cells */
    long builds, culprits; /* these counts grow when a finished run gains evidence */
} run_outline;

typedef struct {
    run_outline *items;
    size_t count;
} run_outlines;

/* The sweeps, oldest first. */
bool store_outline_runs(run_outlines *out, arena *a, store *s, error *err);

extern const field run_outline_fields[];

/* Its strings last for the visit only. */
typedef struct {
    const char *id;
    verdict verdict;
    need need;
} cell_outline;

/* Visits the cells that a run selected. */
typedef void cell_visitor(void *context, const cell_outline *c);
bool store_outline_cells(store *s, long run, cell_visitor *visit, void *context, error *err);

/* The id and axes of the cells that a run selected. */
bool store_outline_axes(run_cells *out, arena *a, store *s, long run, error *err);

/* The kept files of a run's passing cells, where one of them is a wheel. */
bool store_outline_kept(run_cells *out, arena *a, store *s, long run, error *err);

/* The logs of a run's cells, each once; passing cells count only with `passes`. */
bool store_outline_logs(text_list *out, arena *a, store *s, long run, bool passes, error *err);

/* The run, position and id of the passes of this source tree that a sweep could reuse, and would
 * then have to check. With `passes_only`, a check that failed counts as none. */
bool store_unchecked_passes(run_cells *out, arena *a, store *s, const char *tree, bool passes_only,
                            error *err);

/* Keeps every sweep from reusing the cell. */
bool store_never_reuse(store *s, const run_cell *c, error *err);

/* Gives each reused pass of the run the result of an earlier check of the same build. */
bool store_reuse_checks(store *s, long run, bool passes_only, error *err);

/* Stores the parts of the cell that a check changes. */
bool store_save_check(store *s, const run_cell *c, error *err);

/* `tags` has a commit for each tag; those whose commit has a run are kept. None is forgotten,
 * because a shallow checkout shows only some. */
bool store_note_tags(store *s, const char *name, const pairs *tags, error *err);

/* The latest run at a tag, or at a commit given by its first digits; of any matrix when `name` is
 * NULL. 0 on failure. */
long store_run_at(store *s, const char *name, const char *revision, error *err);

/* The commits at which a cell has been decided. It only guides, so a
 * failure leaves it empty. */
text_list store_commits_of(arena *a, store *s, const char *cell_id);

/* Notes that `guilty` broke a cell that is broken at the commit `bad`. It is shown for each run of
 * that stretch of failures, on the branches that were swept at `bad`. */
bool store_note_culprit(store *s, const char *name, const char *cell_id, const char *bad,
                        const source *guilty, error *err);

/* A cell that passes in this run has a first bad commit no more, on its branch. */
bool store_end_culprits(store *s, long run, error *err);

#endif
