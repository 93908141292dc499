#include "history/box.h"

void box_set(box *b, size_t axis, size_t rank, bool has)
{
    b->widths[axis] = b->widths[axis] + has - b->has[axis][rank];
    b->has[axis][rank] = has;
}

box box_around(arena *a, const table *layout, const point_list *points)
{
    size_t axes = layout->axes.count;
    box b = {layout, arena_alloc(a, axes, sizeof *b.has), arena_alloc(a, axes, sizeof *b.widths)};
    for (size_t axis = 0; axis < axes; axis++) {
        b.has[axis] = arena_alloc(a, layout->values[axis].count, sizeof **b.has);
    }
    for (size_t i = 0; i < points->count; i++) {
        for (size_t axis = 0; axis < axes; axis++) {
            box_set(&b, axis, points->items[i].ranks[axis], true);
        }
    }
    return b;
}

/* The first axis from `axis` on where the place is outside, or the number of axes. */
static size_t next_miss(const box *b, const size_t *ranks, size_t axis)
{
    while (axis < b->layout->axes.count && b->has[axis][ranks[axis]]) {
        axis++;
    }
    return axis;
}

static bool box_holds(const box *b, const size_t *ranks)
{
    return next_miss(b, ranks, 0) == b->layout->axes.count;
}

point_list box_filter(arena *a, const box *b, const point_list *points, bool inside)
{
    point_list kept = {0};
    for (size_t i = 0; i < points->count; i++) {
        if (box_holds(b, points->items[i].ranks) == inside) {
            LIST_ADD(a, &kept, points->items[i]);
        }
    }
    return kept;
}

/* A double, because `include` can span far more places than a matrix has cells. */
static double volume(const box *b)
{
    double places = 1;
    for (size_t axis = 0; axis < b->layout->axes.count; axis++) {
        places *= (double)b->widths[axis];
    }
    return places;
}

/* By axis and rank: how many points the box would gain with that one value. */
static size_t **count_gains(arena *a, const box *b, const point_list *points)
{
    size_t axes = b->layout->axes.count;
    size_t **gains = arena_alloc(a, axes, sizeof *gains);
    for (size_t axis = 0; axis < axes; axis++) {
        gains[axis] = arena_alloc(a, b->layout->values[axis].count, sizeof **gains);
    }
    for (size_t i = 0; i < points->count; i++) {
        const size_t *ranks = points->items[i].ranks;
        size_t miss = next_miss(b, ranks, 0);
        if (miss < axes && next_miss(b, ranks, miss + 1) == axes) {
            gains[miss][ranks[miss]]++;
        }
    }
    return gains;
}

typedef struct {
    size_t axis;
    struct {
        size_t *items;
        size_t count;
    } ranks;
    double merit;
} growth;

/* A hole in `outer` takes values that bring no point. Any other box takes those that bring nothing
 * else. */
static growth growth_along(arena *a, const box *b, const box *outer, size_t axis,
                           const size_t *gains)
{
    growth g = {.axis = axis};
    double wanted = outer ? 0 : volume(b) / (double)b->widths[axis];
    for (size_t rank = 0; rank < b->layout->values[axis].count; rank++) {
        if (!b->has[axis][rank] && (double)gains[rank] == wanted &&
            (!outer || outer->has[axis][rank])) {
            LIST_ADD(a, &g.ranks, rank);
        }
    }
    /* An axis that a hole spans need not be named. */
    bool spans = outer && b->widths[axis] + g.ranks.count == outer->widths[axis];
    g.merit = (double)g.ranks.count / (double)b->widths[axis] * (spans ? 1000 : 1);
    return g;
}

static bool grow_once(box *b, const box *outer, const point_list *points)
{
    SCOPED_ARENA(a);
    size_t **gains = count_gains(a, b, points);
    growth best = {0};
    for (size_t axis = 0; axis < b->layout->axes.count; axis++) {
        growth g = growth_along(a, b, outer, axis, gains[axis]);
        best = g.merit > best.merit ? g : best;
    }
    for (size_t i = 0; i < best.ranks.count; i++) {
        box_set(b, best.axis, best.ranks.items[i], true);
    }
    return best.ranks.count > 0;
}

void box_grow(box *b, const point_list *points)
{
    while (grow_once(b, NULL, points)) {
    }
}

/* The first rank from `rank` on that the box has, or the number of values. */
static size_t next_rank(const box *b, size_t axis, size_t rank)
{
    while (rank < b->layout->values[axis].count && !b->has[axis][rank]) {
        rank++;
    }
    return rank;
}

static size_t *first_place(arena *a, const box *b)
{
    size_t *place = arena_alloc(a, b->layout->axes.count, sizeof *place);
    for (size_t axis = 0; axis < b->layout->axes.count; axis++) {
        place[axis] = next_rank(b, axis, 0);
    }
    return place;
}

/* Steps through the box's places in the order of sorted points. False after the last. */
static bool advance(size_t *place, const box *b)
{
    for (size_t axis = b->layout->axes.count; axis-- > 0;) {
        place[axis] = next_rank(b, axis, place[axis] + 1);
        if (place[axis] < b->layout->values[axis].count) {
            return true;
        }
        place[axis] = next_rank(b, axis, 0);
    }
    return false;
}

int box_compare(const table *layout, const size_t *left, const size_t *right)
{
    for (size_t axis = 0; axis < layout->axes.count; axis++) {
        if (left[axis] != right[axis]) {
            return left[axis] < right[axis] ? -1 : 1;
        }
    }
    return 0;
}

static size_t holders(const box_list *boxes, const size_t *place)
{
    size_t count = 0;
    for (size_t i = 0; i < boxes->count; i++) {
        count += box_holds(&boxes->items[i], place);
    }
    return count;
}

/* Drops the values that only repeat other holes. False when that is all of them. */
static bool trim(box *hole, arena *a, const box *outer, const box_list *holes)
{
    size_t axes = hole->layout->axes.count;
    box needed = box_around(a, hole->layout, &(point_list){0});
    size_t *place = first_place(a, hole);
    do {
        bool own = holders(holes, place) == 1;
        for (size_t axis = 0; own && axis < axes; axis++) {
            box_set(&needed, axis, place[axis], true);
        }
    } while (advance(place, hole));
    for (size_t axis = 0; axis < axes; axis++) {
        if (hole->widths[axis] < outer->widths[axis]) {
            hole->has[axis] = needed.has[axis];
            hole->widths[axis] = needed.widths[axis];
        }
    }
    return needed.widths[0] > 0;
}

bool box_holes(box_list *out, arena *a, const box *b, const point_list *points, size_t most)
{
    SCOPED_ARENA(scratch);
    *out = (box_list){0};
    point_list inside = box_filter(scratch, b, points, true);
    if (volume(b) > 2 * (double)inside.count) {
        return false;
    }
    size_t *place = first_place(scratch, b);
    size_t met = 0;
    do {
        if (met < inside.count && box_compare(b->layout, place, inside.items[met].ranks) == 0) {
            met++;
        } else if (holders(out, place) == 0) {
            if (out->count == most) {
                return false;
            }
            box hole = box_around(a, b->layout, &(point_list){&(point){place, 0}, 1});
            while (grow_once(&hole, b, &inside)) {
            }
            LIST_ADD(a, out, hole);
        }
    } while (advance(place, b));
    for (size_t i = out->count; i-- > 0;) {
        if (!trim(&out->items[i], a, b, out)) {
            out->items[i] = out->items[--out->count];
        }
    }
    return true;
}
