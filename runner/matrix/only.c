/* The --only option: selectors on one line, and globs of ids. */
#include <fnmatch.h>
#include <string.h>

#include "matrix/domain.h"
#include "model/run.h"

#define NAME_CHARACTERS LETTERS DIGITS "_-"

/* The name in "name=..." or "name>=...", or NULL when the text does not start so. */
static const char *leading_key(arena *a, const char *text)
{
    size_t size = strspn(text, NAME_CHARACTERS);
    return size > 0 && strchr(LETTERS, *text) && term_is_range(text + size)
               ? text_slice(a, text, size)
               : NULL;
}

/* An id has "=" in it too, when there are axes of the user's own. */
static bool is_selector(arena *a, const grid *g, const char *text)
{
    const char *key = leading_key(a, text);
    return key && (axis_find(&g->axes, key) >= 0 || !strstr(key, "-cuda"));
}

/* Cuts at the commas that start a key; the "code=" inside nvcc's notation is none. */
static text_list split_terms(arena *a, const char *text)
{
    text_list pieces = text_split(a, text, ",");
    text_list terms = {0};
    for (size_t i = 0; i < pieces.count; i++) {
        const char *piece = text_trim(a, pieces.items[i]);
        const char *key = leading_key(a, piece);
        const char **last = terms.count ? &terms.items[terms.count - 1] : NULL;
        if (last && (!key || (text_equal(key, "code") && strstr(*last, "arch=")))) {
            *last = text_format(a, "%s,%s", *last, piece);
        } else {
            text_list_add(a, &terms, piece);
        }
    }
    return terms;
}

static const char *read_term(selector *out, arena *a, const grid *g, const char *text)
{
    const char *key = text_slice(a, text, strspn(text, NAME_CHARACTERS));
    long axis = axis_find(&g->axes, key);
    if (axis < 0) {
        return text_format(a, "the matrix has no axis \"%s\"%s", key,
                           reader_hint(a, key, g->axes.items));
    }
    const char *value = text_trim(a, text + strlen(key));
    value = text_trim(a, value + strspn(value, "="));
    bool is_whole = term_is_range(value) || strstr(value, "arch=");
    text_list choices = text_split(a, value, is_whole ? "" : ",");
    term t = {.axis = (size_t)axis};
    for (size_t i = 0; i < choices.count; i++) {
        const char *wrong = term_read(&t, a, g->axes.items[axis], choices.items[i]);
        if (wrong) {
            return wrong;
        }
    }
    if (t.count == 0 || t.count > MATRIX_MAX_CHOICES) {
        return text_format(a, "give %s from 1 to %d values; %s", key, MATRIX_MAX_CHOICES,
                           domain_summary(a, &g->domain->axes[axis]));
    }
    LIST_ADD(a, out, t);
    return NULL;
}

/* These return NULL, or what is wrong. */
static const char *mark_selector(bool *marks, arena *a, grid *g, const char *text,
                                 const matrix_offer *offer)
{
    text_list terms = split_terms(a, text);
    selector s = {0};
    for (size_t i = 0; i < terms.count; i++) {
        const char *wrong = read_term(&s, a, g, terms.items[i]);
        if (wrong) {
            return wrong;
        }
    }
    if (selector_mark(marks, g, &s, offer, DOUBT_MATCHES)) {
        selector_warn_of_dead_choices(g, &s, text_format(a, "--only %s", text));
        return NULL;
    }
    const term *dead = selector_dead_term(g, &s);
    return text_format(a, "it matches no cell; %s",
                       dead ? domain_summary(a, &g->domain->axes[dead->axis])
                            : "\"cusweep plan\" lists them");
}

static const char *mark_glob(bool *marks, arena *a, const grid *g, const char *pattern)
{
    bool matched = false;
    for (size_t i = 0; i < g->count; i++) {
        if (fnmatch(pattern, g->items[i].id, 0) == 0) {
            marks[i] = matched = true;
        }
    }
    return matched ? NULL
                   : text_format(a,
                                 "it matches no cell; give a whole id such as %s, a pattern such "
                                 "as '*-%s*', or a selector such as gcc=%s",
                                 g->items[0].id, g->items[0].values[AXIS_GENCODE],
                                 g->items[0].values[AXIS_GCC]);
}

bool grid_select(grid *g, const text_list *only, const matrix_offer *offer, error *err)
{
    SCOPED_ARENA(scratch);
    if (!only || only->count == 0) {
        return true;
    }
    bool *marks = arena_alloc(scratch, g->count, sizeof *marks);
    for (size_t i = 0; i < only->count; i++) {
        const char *text = text_trim(scratch, only->items[i]);
        const char *wrong = is_selector(scratch, g, text)
                                ? mark_selector(marks, scratch, g, text, offer)
                                : mark_glob(marks, scratch, g, text);
        if (wrong) {
            return error_set(err, STATUS_USAGE, "--only %s: %s", text_quote(scratch, text), wrong);
        }
    }
    for (size_t i = 0; i < g->count; i++) {
        g->items[i].selected = g->items[i].selected && marks[i];
    }
    return true;
}
