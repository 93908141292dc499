/* Joins the planner to what the store remembers, for a sweep and for its forecast alike. */
#ifndef CUSWEEP_SCHEDULE_PLANNING_H
#define CUSWEEP_SCHEDULE_PLANNING_H

#include "schedule/sweep.h"
#include "store/verdicts.h"

/* Without `now`, nothing is reused. */
plan *planning_begin(arena *a, const sweep *s, standing *now, const recent_runs *known,
                     void (*decide)(void *context, const decision *made), void *context);

#endif
