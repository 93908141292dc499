/* Boxes in a grid: some values of each axis, in all their combinations. */
#ifndef CUSWEEP_HISTORY_BOX_H
#define CUSWEEP_HISTORY_BOX_H

#include "history/table.h"

typedef struct {
    const size_t *ranks; /* as in a table's entry */
    size_t cells;        /* how many lie here: `latest` may be another value again */
} point;

typedef struct {
    point *items; /* in the order of box_compare, and no two at one place */
    size_t count;
} point_list;

typedef struct {
    const table *layout;
    bool **has;     /* by axis and rank */
    size_t *widths; /* how many values it has on each axis */
} box;

typedef struct {
    box *items;
    size_t count;
} box_list;

/* Orders places like strcmp, by their first axis first. */
int box_compare(const table *layout, const size_t *left, const size_t *right);

/* The smallest that holds them all. */
box box_around(arena *a, const table *layout, const point_list *points);

void box_set(box *b, size_t axis, size_t rank, bool has);

/* The points inside the box or, without `inside`, outside it. */
point_list box_filter(arena *a, const box *b, const point_list *points, bool inside);

/* Adds values for as long as every place in the box is one of `points`. */
void box_grow(box *b, const point_list *points);

/* Large boxes that together hold every place of `b` that is not one of `points`, and none that is.
 * False when that takes more than `most`, or when they would be most of `b`. */
bool box_holes(box_list *out, arena *a, const box *b, const point_list *points, size_t most);

#endif
