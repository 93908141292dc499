/* What the user has asked of a command that works on a matrix or a state folder. */
#ifndef CUSWEEP_DRIVER_OPTIONS_H
#define CUSWEEP_DRIVER_OPTIONS_H

#include "base/text.h"

typedef struct {
    arena *a;
    const char *state;                                    /* absolute */
    const char *typed_state;                              /* as it was given, or NULL */
    const char *token;                                    /* for private repositories, or NULL */
    const char *ref, *shard, *executor, *against, *stage; /* NULL where not given */
    text_list only;
    long jobs;       /* 0 where not given */
    double budget_s; /* likewise */
    double began;    /* by process_clock */
    bool sampled;
    bool worktree, isolate, rebuild, retry_failed, fail_fast, bisect, no_notify, wait;
    bool no_sandbox, require_sandbox;
    bool quiet; /* about the source, for a caller that has looked at it already */
} run_options;

#endif
