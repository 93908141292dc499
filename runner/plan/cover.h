/* Sets of cells in which every pair of axis values occurs. A set has a flag for each cell. */
#ifndef CUSWEEP_PLAN_COVER_H
#define CUSWEEP_PLAN_COVER_H

#include "matrix/matrix.h"

/* A small part of `candidates` that has all their pairs. It is the same each time. */
bool *cover_choose(arena *a, const grid *g, const bool *candidates);

size_t cover_count_pairs(const grid *g, const bool *cells);

/* Whether they differ on one axis alone. */
bool cover_are_neighbours(const grid *g, size_t one, size_t other);

#endif
