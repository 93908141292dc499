/* Joins the planner to what the store remembers, for a sweep and for its forecast alike. */
#ifndef CUSWEEP_SCHEDULE_PLANNING_H
#define CUSWEEP_SCHEDULE_PLANNING_H

#include "schedule/sweep.h"
#include "store/verdicts.h"

/* Without a store or a source in `s`, nothing is reused. */
plan *planning_begin(arena *a, const sweep *s, const history *known,
                     void (*decide)(void *context, const decision *made), void *context);

#endif
