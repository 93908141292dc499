/* What `gc` does to a state folder. */
#ifndef CUSWEEP_DRIVER_GC_H
#define CUSWEEP_DRIVER_GC_H

#include "driver/options.h"
#include "prune/prune.h"

/* "90d" in seconds, and "10G" in bytes. Negative unless it is a number and a unit. */
double gc_parse_age(arena *a, const char *text);
double gc_parse_size(arena *a, const char *text);

/* Claims the state, and removes what the limits name. Where `*pruned` is set, `out` is filled, even
 * after a failure. */
status gc_collect(pruning *out, bool *pruned, const run_options *asked, const prune_limits *limits,
                  error *err);

const char *gc_size_text(arena *a, double bytes);

#endif
