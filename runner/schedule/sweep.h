/* One run: the plan's tasks become jobs, and each verdict goes to the store as it arrives. */
#ifndef CUSWEEP_SCHEDULE_SWEEP_H
#define CUSWEEP_SCHEDULE_SWEEP_H

#include "executor/executor.h"
#include "store/store.h"

/* Whoever shows the progress. */
typedef struct {
    void (*started)(void *context, const task *work);
    void (*finished)(void *context, const task *work, const task_answer *given);
    void (*decided)(void *context, const decision *made);
    void (*tick)(void *context);
    void *context;
} sweep_watcher;

typedef struct {
    const matrix *matrix;
    const grid *grid;
    const source *source;
    const bool *open; /* for each cell: whether it is to be decided */
    store *store;
    long run;
    const char *state;
    const char *sandbox; /* as in build_order */
    size_t slots;
    long memory_kb;
    bool other_ref;    /* than the matrix file's own */
    bool isolate;      /* no reuse and no cache */
    bool rebuild;      /* likewise, but its verdicts do not overrule others */
    bool retry_failed; /* only passes are reused */
    bool fail_fast;    /* end at the first required cell that does not pass */
    executor executor;
    const sweep_watcher *watcher; /* or NULL */
} sweep;

/* False when a verdict could not be stored, or when a signal stopped it: then the error's status is
 * STATUS_SIGNAL plus its number. What was decided until then is stored. */
bool sweep_run(const sweep *s, error *err);

/* Tells the watcher, if there is one, that time has passed. */
void sweep_tick(const sweep *s);

#endif
