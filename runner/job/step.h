/* Runs one step of a build, and says why it did not succeed. */
#ifndef CUSWEEP_JOB_STEP_H
#define CUSWEEP_JOB_STEP_H

#include "job/early.h"
#include "job/supervise.h"

typedef struct {
    arena *a;
    workspace w;
    supervisor boss;
    evidence seen;
    const trouble *trouble;
    text_list empty_submodules;
    early_end early;
    bool own_host;      /* as in shim_setup */
    bool thorough;      /* a trial that may not skim */
    result failure;     /* why the last step did not succeed */
    const char *missed; /* the `lacks` of its diagnosis */
    const char *raced;  /* a file that was there only in a serial build */
    outcome out;
} builder;

/* A step without words succeeds. */
bool step_run(builder *b, const char *step, text_list words);

/* Makes the error the build's failure, and returns false. */
bool step_give_up(builder *b, const error *err);

/* Takes the workspace back from what has run in it. */
bool step_reclaim(builder *b);

/* Keeps what the machine did from being blamed on the project. */
void step_excuse_machine(const builder *b, result *r);

/* Whether it did what cannot be traced. */
bool step_lost_its_watch(const builder *b);

/* With empty objects, only what a compiler has said of a source counts. */
bool step_failed_by_skimming(const builder *b);

#endif
