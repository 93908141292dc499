/* The search for the first bad commit on one line of commits. Nothing is built here. */
#ifndef CUSWEEP_PLAN_BISECTION_H
#define CUSWEEP_PLAN_BISECTION_H

#include "model/result.h"

typedef enum {
    COMMIT_UNTRIED,
    COMMIT_KNOWN, /* untried, but a stored verdict will probably do */
    COMMIT_SKIPPED
} commit_state;

typedef struct {
    commit_state *states; /* for each commit of the line */
    size_t good, bad;     /* the last that passes, and the first that does not, so far */
} bisection;

/* The first commit of the line passes, and the last does not. */
bisection bisection_begin(arena *a, size_t commits);

/* The commit to try, or 0 when none is left. The search has an answer if `bad` then follows `good`.
 */
size_t bisection_next(const bisection *b);

void bisection_learn(bisection *b, size_t commit, verdict v);

#endif
