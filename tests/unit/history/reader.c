#include "reader.h"

#include <stdlib.h>
#include <string.h>

#include "base/document.h"
#include "unit.h"

enum {
    MOST_AXES = 8
};

typedef struct {
    text_list values[MOST_AXES]; /* none where the axis is not named */
} phrase;

/* Every version between the two, whether the matrix has it or not. */
static void add_range(arena *a, text_list *values, const char *last)
{
    const char *first = values->items[values->count - 1];
    const char *dot = strrchr(first, '.');
    int stem = dot ? (int)(dot + 1 - first) : 0;
    assert_int_equal(strncmp(first, last, (size_t)stem), 0);
    assert_int_equal(strspn(last + stem, "0123456789"), strlen(last + stem));
    for (long n = strtol(first + stem, NULL, 10) + 1; n <= strtol(last + stem, NULL, 10); n++) {
        text_list_add(a, values, text_format(a, "%.*s%ld", stem, first, n));
    }
}

static phrase read_phrase(arena *a, const text_list *axes, const char *text)
{
    static const char *const labels[][2] = {
        {"for", "gencode"}, {"CUDA", "cuda"}, {"gcc", "gcc"}, {"torch", "torch"}};
    static const char *const glue[] = {"with", "and", "or", NULL};
    phrase p = {0};
    long axis = -1;
    text_list words = text_split(a, text, " ,=");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        for (size_t j = 0; j < COUNT_OF(labels); j++) {
            word = text_equal(word, labels[j][0]) ? labels[j][1] : word;
        }
        if (text_list_has(axes, word)) {
            axis = text_list_find(axes, word);
        } else if (axis >= 0 && text_equal(word, "to")) {
            add_range(a, &p.values[axis], words.items[++i]);
        } else if (axis >= 0 && !text_among(word, glue)) {
            text_list_add(a, &p.values[axis], word);
        } else {
            assert_true(text_among(word, glue));
        }
    }
    return p;
}

static void add_places(json_t *places, const phrase *p, size_t axes, size_t axis, const char *start)
{
    if (axis == axes) {
        json_object_set_new(places, start + 1, json_true());
        return;
    }
    SCOPED_ARENA(a);
    assert_true(p->values[axis].count > 0);
    for (size_t i = 0; i < p->values[axis].count; i++) {
        add_places(places, p, axes, axis + 1,
                   text_format(a, "%s %s", start, p->values[axis].items[i]));
    }
}

static void read_claim(json_t *claimed, const text_list *axes, const char *text)
{
    SCOPED_ARENA(a);
    text_list parts =
        text_split(a, text_replace(a, text_replace(a, text, ", except ", ";"), ", or ", ";"), ";");
    phrase whole = read_phrase(a, axes, parts.items[0]);
    json_t *places = document_own(a, json_object());
    json_t *excepted = document_own(a, json_object());
    add_places(places, &whole, axes->count, 0, "");
    for (size_t i = 1; i < parts.count; i++) {
        phrase hole = read_phrase(a, axes, parts.items[i]);
        for (size_t axis = 0; axis < axes->count; axis++) {
            hole.values[axis] = hole.values[axis].count ? hole.values[axis] : whole.values[axis];
        }
        add_places(excepted, &hole, axes->count, 0, "");
    }
    for (void *at = json_object_iter(excepted); at; at = json_object_iter_next(excepted, at)) {
        assert_int_equal(json_object_del(places, json_object_iter_key(at)), 0);
    }
    json_object_update(claimed, places);
}

reading reader_expand(arena *a, const text_list *axes, const text_list *sentences)
{
    reading r = {.claimed = document_own(a, json_object())};
    for (size_t i = 0; i < sentences->count; i++) {
        const char *text = sentences->items[i];
        assert_true(text_ends(text, "."));
        if (text_starts(text, "Builds ")) {
            text += strlen("Builds ");
            read_claim(r.claimed, axes, text_slice(a, text, strlen(text) - 1));
        } else if (text_ends(text, "; see the grid.")) {
            r.more = strtol(text, NULL, 10);
        } else if (text_ends(text, " no answer.")) {
            r.open = strtol(text, NULL, 10);
        } else {
            assert_string_equal(text, "No cell passes.");
        }
    }
    return r;
}
