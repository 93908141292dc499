/* Starts a task somewhere, and hands back its answer. */
#ifndef CUSWEEP_EXECUTOR_EXECUTOR_H
#define CUSWEEP_EXECUTOR_EXECUTOR_H

#include <uv.h>

#include "base/process.h"
#include "plan/plan.h"

/* What a cluster must know to make room for a job. */
typedef struct {
    long timeout_s;
    double longest_s;         /* of the recorded builds; 0 without any */
    long peak_kb, largest_kb; /* likewise, as in `usage` */
    bool alone;               /* it is to run one compiler at a time */
    bool resumable;           /* another start goes on where the last one stopped */
    size_t gpu;               /* which of the executor's kinds of GPU, from 1; 0: none */
} job_demand;

typedef struct job job;

struct job {
    arena *a; /* lasts until `done` returns */
    task_kind kind;
    const char *name;
    const char *command; /* of cusweep's, which calls worker_serve; NULL: the work of its kind */
    json_t *description;
    const char *folder; /* the job's own; the executor makes and removes it */
    const char *log;

    bool ahead;    /* it only fills the cache for the build of its task, and ends with that */
    bool portable; /* it may run on another machine */
    job_demand demand;
    const char *key; /* an earlier scheduler's job with the same one is the same work; or NULL */

    /* Called once, from the loop. A job that left no answer gets a failure as its answer. */
    void (*done)(job *finished, const json_t *reply);
    void *handle; /* the executor's */
};

typedef struct {
    /* A start that fails never also calls `done`. */
    bool (*start)(void *context, uv_loop_t *loop, job *work, error *err);

    /* Asks the job to end soon or, with `now`, ends it. `done` still follows. */
    void (*stop)(void *context, job *work, bool now);
    void *context;

    /* The rest is zero, unless portable jobs run on other machines. */
    size_t local_slots; /* for the probes, which do not */
    size_t gpus;        /* the kinds that a job can ask for */

    /* Comes before a loop's first job. Returns an object whose keys are the cells of this run whose
     * builds outlived an earlier scheduler. Starting such a job again only waits for it. */
    const json_t *(*resume)(void *context, arena *a, long run);
    /* Comes after its last job. What this starts keeps the loop running. */
    void (*finish)(void *context, uv_loop_t *loop);
} executor;

/* Runs each job as a child process. */
executor executor_local(arena *a);

typedef struct capture capture;

/* `code` is -1 when the program could not be run or was given up. `output` lasts for the call. */
typedef void capture_done(void *context, int code, const char *output);

/* Uses the spec's words and time-out, and its variables as the whole environment. `done` is always
 * called, later, and the capture is gone after that. The program outlives this process. */
capture *capture_start(uv_loop_t *loop, const process_spec *spec, capture_done *done,
                       void *context);

/* Kills the program. `done` still follows. */
void capture_give_up(capture *c);

#endif
