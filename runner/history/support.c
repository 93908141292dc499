/* The passing cells in a few sentences. Each is true by construction, so the search here is only
 * for brevity: it cuts the grid along one axis after another, and keeps the shortest wording. */
#include <stdlib.h>
#include <string.h>

#include "history/box.h"
#include "history/history.h"

/* One sentence about a grid: every place of a box passes, but for those in its holes. */

enum {
    SHORTEST_RANGE = 3,
    LONGEST_LIST = 200, /* characters */
    LONGEST_NUMBER = 9  /* digits */
};

/* The value after this one, such that nothing can lie between: 12.5 for 12.4. NULL for a word, and
 * for a target, since no list of targets is complete for every CUDA. */
static const char *successor(arena *a, const char *axis, const char *value)
{
    const char *dot = table_precision(axis) > 0 ? strrchr(value, '.') : NULL;
    const char *last = dot ? dot + 1 : text_equal(axis, "gcc") ? compiler_version(value) : value;
    size_t digits = strspn(last, "0123456789");
    if (digits == 0 || digits > LONGEST_NUMBER || last[digits] || (last[0] == '0' && digits > 1)) {
        return NULL;
    }
    return text_format(a, "%.*s%ld", (int)(last - value), value, strtol(last, NULL, 10) + 1);
}

/* The box's values, with "9 to 13" for five that follow each other. */
static text_list items_of(arena *a, const box *b, size_t axis)
{
    const text_list *values = &b->layout->values[axis];
    const char *name = b->layout->axes.items[axis];
    text_list items = {0};
    for (size_t first = 0; first < values->count; first++) {
        if (!b->has[axis][first]) {
            continue;
        }
        size_t last = first;
        while (last + 1 < values->count && b->has[axis][last + 1] &&
               text_equal(successor(a, name, values->items[last]), values->items[last + 1])) {
            last++;
        }
        if (last + 1 - first < SHORTEST_RANGE) {
            text_list_add(a, &items, values->items[first]);
        } else {
            text_list_add(a, &items,
                          text_format(a, "%s to %s", values->items[first],
                                      axis == AXIS_GCC ? compiler_version(values->items[last])
                                                       : values->items[last]));
            first = last;
        }
    }
    return items;
}

static const char *axis_text(arena *a, const box *b, size_t axis)
{
    const char *name = b->layout->axes.items[axis];
    text_list items = items_of(a, b, axis);
    const char *list = table_labels(a, name, &items, axis == AXIS_GENCODE ? " and " : " or ");
    if (strlen(list) > LONGEST_LIST && b->widths[axis] == b->layout->values[axis].count) {
        return text_format(a, "each of the %zu tested values of %s", b->widths[axis], name);
    }
    return list;
}

/* Of a hole, only the axes on which it is narrower than `outer` are named. */
static const char *box_text(arena *a, const box *b, const box *outer)
{
    text_list clauses = {0};
    text_list tools = {0};
    for (size_t i = 0; i < b->layout->axes.count; i++) {
        size_t axis = i == AXIS_GCC ? AXIS_CUDA : i == AXIS_CUDA ? AXIS_GCC : i;
        if (outer && b->widths[axis] == outer->widths[axis]) {
            continue;
        }
        if (axis == AXIS_GENCODE) {
            text_list_add(a, &clauses, text_format(a, "for %s", axis_text(a, b, axis)));
        } else {
            text_list_add(a, &tools, axis_text(a, b, axis));
        }
    }
    if (tools.count > 0) {
        text_list_add(a, &clauses, text_format(a, "with %s", table_enumerate(a, &tools, " and ")));
    }
    return text_list_join(a, &clauses, " ");
}

/* "Builds for sm_80 with CUDA 12.4 or 12.9 and gcc 11 to 14, except with CUDA 12.4 and gcc 14." */
static const char *claim_text(arena *a, const box *whole, const box_list *holes)
{
    SCOPED_ARENA(scratch);
    text_list exceptions = {0};
    for (size_t i = 0; i < holes->count; i++) {
        text_list_add(scratch, &exceptions, box_text(scratch, &holes->items[i], whole));
    }
    return text_format(a, "Builds %s%s%s.", box_text(scratch, whole, NULL),
                       holes->count > 0 ? ", except " : "",
                       text_list_join(scratch, &exceptions, ", or "));
}

enum {
    MOST_CLAIMS = 12,
    MOST_WHEN_PARTIAL = 4, /* where twelve cannot say it all, more only make it harder to read */
    MOST_HOLES = 5,
    LONGEST_CLAIM = 500, /* characters */
    MOST_FIRST_AXES = 5
};

typedef struct {
    const table *layout;
    point_list passing;
} subject;

typedef struct {
    box whole;
    const char *text; /* NULL when the box cannot be said briefly */
} claim;

typedef struct {
    text_list sentences;
    size_t length;
    size_t cells; /* that they name */
} wording;

static claim try_box(arena *a, const subject *s, box whole)
{
    box_list holes;
    const char *text = box_holes(&holes, a, &whole, &s->passing, MOST_HOLES)
                           ? claim_text(a, &whole, &holes)
                           : NULL;
    return (claim){whole, text && strlen(text) <= LONGEST_CLAIM ? text : NULL};
}

/* For each value of the axis, how many of the points have it. */
static size_t *tally(arena *a, const subject *s, const point_list *points, size_t axis)
{
    size_t *counts = arena_alloc(a, s->layout->values[axis].count, sizeof *counts);
    for (size_t i = 0; i < points->count; i++) {
        counts[points->items[i].ranks[axis]]++;
    }
    return counts;
}

/* The points that have the axis's most common value. */
static point_list fullest_slice(arena *a, const subject *s, const point_list *points, size_t axis)
{
    const size_t *counts = tally(a, s, points, axis);
    size_t top = 0;
    for (size_t rank = 0; rank < s->layout->values[axis].count; rank++) {
        top = counts[rank] > counts[top] ? rank : top;
    }
    point_list slice = {0};
    for (size_t i = 0; i < points->count; i++) {
        if (points->items[i].ranks[axis] == top) {
            LIST_ADD(a, &slice, points->items[i]);
        }
    }
    return slice;
}

/* The box around a slice, with as many of the slices that resemble it as can be said. */
static claim try_slice(arena *a, const subject *s, const point_list *points,
                       const point_list *slice, size_t axis)
{
    /* Of the slice's own points. The last admits no other. */
    static const double shares[] = {0.6, 0.85, 1, 1e18};
    size_t values = s->layout->values[axis].count;
    box b = box_around(a, s->layout, slice);
    for (size_t rank = 0; rank < values; rank++) {
        box_set(&b, axis, rank, true);
    }
    point_list beside = box_filter(a, &b, points, true);
    const size_t *counts = tally(a, s, &beside, axis);
    const size_t *own = tally(a, s, slice, axis);
    claim found = {0};
    for (size_t i = 0, tried = 0; i < COUNT_OF(shares) && !found.text; i++) {
        for (size_t rank = 0; rank < values; rank++) {
            box_set(&b, axis, rank,
                    own[rank] > 0 || (double)counts[rank] >= shares[i] * (double)slice->count);
        }
        found = b.widths[axis] != tried ? try_box(a, s, b) : found;
        tried = b.widths[axis];
    }
    return found;
}

static size_t gain(arena *a, const claim *c, const point_list *unsaid)
{
    return c->text ? box_filter(a, &c->whole, unsaid, true).count : 0;
}

/* The better of a slice with exceptions, and a box without any. */
static claim next_claim(arena *a, const subject *s, const point_list *unsaid, size_t first_axis)
{
    size_t axes = s->layout->axes.count;
    point_list points = *unsaid;
    claim sliced = {0};
    for (size_t step = 0; step < axes; step++) {
        size_t axis = (first_axis + step) % axes;
        point_list slice = fullest_slice(a, s, &points, axis);
        sliced = sliced.text ? sliced : try_slice(a, s, &points, &slice, axis);
        points = slice;
    }
    box solid = box_around(a, s->layout, &points);
    if (!sliced.text) {
        /* Even one cell's values may be long. */
        return (claim){solid, claim_text(a, &solid, &(box_list){0})};
    }
    box_grow(&solid, &s->passing);
    claim grown = try_box(a, s, solid);
    return gain(a, &grown, unsaid) > gain(a, &sliced, unsaid) ? grown : sliced;
}

static size_t cells_at(const point_list *points)
{
    size_t cells = 0;
    for (size_t i = 0; i < points->count; i++) {
        cells += points->items[i].cells;
    }
    return cells;
}

/* With `whole_first`, one sentence for all is tried before any cut. */
static wording word(arena *a, const subject *s, size_t first_axis, bool whole_first)
{
    SCOPED_ARENA(lists);
    wording all = {0};
    wording partial = {0};
    point_list unsaid = s->passing;
    while (unsaid.count > 0) {
        SCOPED_ARENA(scratch);
        claim c = whole_first || all.sentences.count > 0
                      ? try_box(scratch, s, box_around(scratch, s->layout, &unsaid))
                      : (claim){0};
        c = c.text ? c : next_claim(scratch, s, &unsaid, first_axis);
        size_t before = unsaid.count;
        unsaid = box_filter(lists, &c.whole, &unsaid, false);
        text_list_add(a, &all.sentences, text_copy(a, c.text));
        all.length += strlen(c.text);
        all.cells = cells_at(&s->passing) - cells_at(&unsaid);
        size_t count = all.sentences.count;
        partial = count <= MOST_WHEN_PARTIAL ? all : partial;
        /* A later claim seldom says more than an earlier one, and hardly ever twice as much. */
        if (count >= MOST_WHEN_PARTIAL &&
            unsaid.count > 2 * (before - unsaid.count) * (MOST_CLAIMS - count)) {
            return partial;
        }
    }
    return all;
}

static wording best_wording(arena *a, const subject *s)
{
    wording best = word(a, s, AXIS_CUDA, true);
    for (size_t axis = 0; axis < s->layout->axes.count && axis < MOST_FIRST_AXES; axis++) {
        wording other = word(a, s, axis, false);
        if (other.cells > best.cells || (other.cells == best.cells && other.length < best.length)) {
            best = other;
        }
    }
    return best;
}

static int by_place(const void *left, const void *right, void *layout)
{
    return box_compare(layout, ((const entry *)left)->ranks, ((const entry *)right)->ranks);
}

/* Sorts the table. A place where one cell passes and another does not is not claimed. */
static point_list passing_points(arena *a, table *layout)
{
    qsort_r(layout->items, layout->count, sizeof *layout->items, by_place, layout);
    point_list points = {0};
    for (const entry *e = layout->items, *end = e + layout->count; e < end;) {
        point here = {e->ranks, 0};
        bool refuted = false;
        for (; e < end && box_compare(layout, e->ranks, here.ranks) == 0; e++) {
            here.cells += e->verdict == VERDICT_PASS;
            refuted |= verdict_is_bad(e->verdict);
        }
        if (here.cells > 0 && !refuted) {
            LIST_ADD(a, &points, here);
        }
    }
    return points;
}

void derive_support(run_record *run, arena *lasting, const table *t)
{
    SCOPED_ARENA(a);
    table layout = table_exact(a, t);
    const subject s = {&layout, passing_points(a, &layout)};
    wording said = best_wording(a, &s);
    size_t passes = 0;
    size_t open = run->cells.count - t->count;
    for (size_t i = 0; i < t->count; i++) {
        passes += t->items[i].verdict == VERDICT_PASS;
        open += !verdict_is_decided(t->items[i].verdict);
    }
    text_list sentences = {0};
    text_list_extend(a, &sentences, &said.sentences);
    size_t more = passes - said.cells;
    if (more > 0) {
        text_list_add(a, &sentences,
                      text_format(a, "%zu %s%s; see the grid.", more, said.cells ? "more " : "",
                                  more == 1 ? "cell passes" : "cells pass"));
    }
    text_list_add_all(a, &sentences, passes == 0 ? "No cell passes." : NULL, NULL);
    if (open > 0) {
        text_list_add(
            a, &sentences,
            text_format(a, "%zu %s no answer.", open, open == 1 ? "cell has" : "cells have"));
    }
    EACH(sentence, &sentences) {
        text_list_add(lasting, &run->support, text_copy(lasting, *sentence));
    }
}
