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
    bool sampled;      /* as in plan_setup */
    double deadline;   /* of its budget, by process_clock; or 0 */
    /* With --against: the cells that have a verdict at the base. Once another fails, the sweep ends
     * at the earlier deadline, and leaves time to build that one there. */
    const text_map *known_at_base;
    double earlier_deadline;
    trial_order trial;
    executor executor;
    const sweep_watcher *watcher; /* or NULL */
} sweep;

/* False when a verdict could not be stored, or when a signal stopped it: then the error's status is
 * STATUS_SIGNAL plus its number. What was decided until then is stored. */
bool sweep_run(const sweep *s, error *err);

typedef struct {
    const char *name;    /* for messages */
    const char *command; /* of cusweep's, which calls worker_serve */
    json_t *description;
    const char *log;
    size_t gpu;     /* which of the executor's kinds, from 1; 0: it runs on this machine */
    long timeout_s; /* after which a cluster may end it, and start it again */

    const json_t *reply; /* afterwards: the job's own, or {"failure": RESULT} */
} side_job;

/* Runs them all at once, to their end. Of `s` it uses the state, run and executor, and the tick of
 * the watcher. False when a signal stopped them. */
bool side_jobs_run(side_job *list, size_t count, arena *a, const sweep *s, error *err);

#endif
