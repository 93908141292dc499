/* The axes and selectors of a file, between reading and expanding. Private to matrix/. */
#ifndef CUSWEEP_MATRIX_RULES_H
#define CUSWEEP_MATRIX_RULES_H

#include "matrix/matrix.h"
#include "matrix/node.h"

/* A set of flags: which outcomes of comparing a value with a bound satisfy the condition. */
typedef enum {
    BELOW = 1,
    EQUAL = 2,
    ABOVE = 4
} relation;

typedef struct {
    relation accepts;
    const char *bound; /* normalised */
} condition;

/* One value or range. All of its conditions must hold; "all" has none. */
typedef struct {
    condition *items;
    size_t count;
} choice;

/* One key of a selector. Any of its choices may hold. */
typedef struct {
    size_t axis;
    place at;
    choice *items;
    size_t count;
} term;

/* Its terms are in the order of the axes, and must all hold. */
typedef struct {
    place at;
    term *items;
    size_t count;
} selector;

typedef struct {
    selector *items;
    size_t count;
} selectors;

/* A product of values: the matrix itself, or one entry of `include`. */
typedef struct {
    place at;
    text_list *values; /* for each axis; may hold "all"; empty where an entry leaves it out */
} product;

typedef struct matrix_rules {
    const char *path;
    text_list axes;
    place axis_at[MATRIX_MAX_AXES];
    product whole;
    struct {
        product *items;
        size_t count;
    } include;
    selectors exclude, require, allow_failure;
    bool has_require;
} matrix_rules;

/* Reads `matrix`, `require` and `allow-failure`. */
bool rules_read(matrix_rules *out, reader *r, const node *root);

/* Reads `build` and `check`. */
bool recipe_read(matrix_build *out, const reader *r, const node *root, const matrix_rules *rules);

/* "90", "45s", "1.5h" or "1h 30m", from 1s to 30d. An absent node leaves `*out` as it is. */
bool reader_duration(long *out, const reader *r, const node *n, const char *what);

bool notify_read(matrix_notify *out, const reader *r, const node *n);
bool slurm_read(const struct matrix_slurm **out, const reader *r, const node *n);

/* Reads `toolchains`. */
bool pins_read(matrix_pins *out, const reader *r, const node *toolchains);

const char *matrix_digest(arena *a, const matrix *m);

/* The index of an axis named in any letter case, or -1. */
long axis_find(const text_list *axes, const char *name);

/* Returns NULL when `name` can be an axis beside the other keys of `map`, or else why not. */
const char *axis_name_problem(arena *a, const node *map, const char *name);

/* Adds the choices that `written` names. Returns NULL, or what is wrong. */
const char *term_read(term *out, arena *a, const char *axis, const char *written);
bool term_is_range(const char *written);

const char *choice_text(arena *a, const choice *c);
const char *selector_text(arena *a, const selector *s, const text_list *axes);

/* Checks each ${matrix.AXIS} in a scalar. With no `axes`, none may be there. */
bool placeholders_check(const reader *r, const node *n, const text_list *axes);

/* `text` with each placeholder replaced by its axis's value, or by "1" if `values` is NULL. */
const char *placeholders_fill(arena *a, const char *text, const text_list *axes,
                              const char *const *values);

/* An absolute path for one that starts with "~/" or is relative to the matrix file. */
bool reader_path(const char **out, const reader *r, const node *n);

/* Checks that a relative path or pattern cannot leave the folder that it starts in. */
bool reader_check_inside(const reader *r, const node *n, const char *what);

#endif
