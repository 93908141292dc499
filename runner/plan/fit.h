/* Which GPU runs which code. A GPU is named by its compute capability, such as 86 for 8.6. */
#ifndef CUSWEEP_PLAN_FIT_H
#define CUSWEEP_PLAN_FIT_H

#include "base/text.h"

/* The parts of a target that this GPU can run. */
text_list fit_parts(arena *a, const char *target_id, int gpu);

/* What the driver takes from a fat binary with these parts: none, or several where its choice
 * among them is not documented. */
text_list fit_choice(arena *a, const text_list *parts, int gpu);

#endif
