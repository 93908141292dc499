/* Where in a checkout its CUDA code is built, and by which recipe. */
#ifndef CUSWEEP_INIT_WAYS_H
#define CUSWEEP_INIT_WAYS_H

#include <stdbool.h>

#include "base/arena.h"

typedef struct {
    const char *subdir, *recipe;
    const char *file; /* that stands in for the Makefile or setup.py, or is the script; needs no
                         quotes; or NULL */
    size_t sources;   /* .cu files below it */
    bool near;        /* it is at or below the folder that the user named */
    bool singly; /* it has no build file: sources are compiled one by one, or torch loads them */
    bool sole;   /* the project has no build files */
} way;

typedef struct {
    way *items;
    size_t count;
} ways;

/* The ways in which its CUDA code may be built, the likeliest first. `focus` is a folder in it. */
ways ways_find(arena *a, const char *checkout, const char *focus);

/* The outermost folder at or above this one that has a licence of its own, below the top; or NULL.
 */
const char *ways_copy_around(arena *a, const char *checkout, const char *folder);

/* Whether it may well not be the project's build at all. */
bool way_is_a_guess(const way *one);

#endif
