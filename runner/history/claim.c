#include "history/claim.h"

#include <stdlib.h>
#include <string.h>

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
    const char *last = dot ? dot + 1 : value;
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
                          text_format(a, "%s to %s", values->items[first], values->items[last]));
            first = last;
        }
    }
    return items;
}

/* "a, b and c". */
static const char *enumerate(arena *a, const text_list *items, const char *before_last)
{
    buffer text = {0};
    for (size_t i = 0; i < items->count; i++) {
        buffer_print(a, &text, "%s%s",
                     i == 0                 ? ""
                     : i + 1 < items->count ? ", "
                                            : before_last,
                     items->items[i]);
    }
    return buffer_text(&text);
}

static const char *axis_text(arena *a, const box *b, size_t axis)
{
    const char *name = b->layout->axes.items[axis];
    text_list items = items_of(a, b, axis);
    const char *list = enumerate(a, &items, axis == AXIS_GENCODE ? " and " : " or ");
    if (strlen(list) > LONGEST_LIST && b->widths[axis] == b->layout->values[axis].count) {
        return text_format(a, "each of the %zu tested values of %s", b->widths[axis], name);
    }
    return table_label(a, name, list);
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
        text_list_add(a, &clauses, text_format(a, "with %s", enumerate(a, &tools, " and ")));
    }
    return text_list_join(a, &clauses, " ");
}

const char *claim_text(arena *a, const box *whole, const box_list *holes)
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
