/* A sweep with the real planner, loop and store, whose jobs are answered by the test. */
#ifndef CUSWEEP_TESTS_SCHEDULE_FAKE_H
#define CUSWEEP_TESTS_SCHEDULE_FAKE_H

#include <jansson.h>

#include "executor/executor.h"
#include "model/run.h"

typedef struct fake fake;

struct fake {
    arena *a;
    const char *state;
    size_t slots;
    bool isolate, rebuild, fail_fast;

    /* Returns NULL for the answer of a job that went well. */
    task_answer *(*answer)(fake *f, const job *work);
    unsigned broken;     /* for `answer` to read */
    size_t refuse_start; /* the job, counted from 1, that cannot be started; 0: none */

    size_t started, of_kind[TASK_KINDS];
    size_t running, most_running; /* probes and builds */
    text_list builds;             /* the cell of each, in the order of their starts */
    error err;
    bool finished;
    const run_record *run; /* as stored afterwards */
};

fake fake_new(arena *a);

/* Sweeps the `matrix` key that is given, and returns the verdicts or, where there is one, causes.
 */
const char *fake_sweep(fake *f, const char *axes);

/* An outcome with this cause, or a pass. */
task_answer *fake_answer(arena *a, task_answer made);
task_answer *fake_outcome(arena *a, cause why, bool gcc_accepted);

/* Whether the job's description holds this text. */
bool fake_mentions(const job *work, const char *text);

#endif
