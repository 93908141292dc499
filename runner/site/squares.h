/* What the page's grid and its picture have in common: a square for each gcc and CUDA, and in it a
 * chip for each target. */
#ifndef CUSWEEP_SITE_SQUARES_H
#define CUSWEEP_SITE_SQUARES_H

#include "base/arena.h"

enum {
    SQUARES_ROOMY = 12 /* chips in a row of the grid; more of them are drawn small */
};

/* How many chips stand side by side in a square that holds `count`. */
size_t squares_across(size_t count);

/* A target without "sm_": "80", "75+86", "90+PTX", and "90 PTX" for PTX alone. */
const char *squares_brief(arena *a, const char *target_id);

#endif
