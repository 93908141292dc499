/* The axes and selectors of a file, between reading and expanding. Private to matrix/. */
#ifndef CUSWEEP_MATRIX_RULES_H
#define CUSWEEP_MATRIX_RULES_H

#include "matrix/matrix.h"
#include "matrix/spelling.h"
#include "matrix/yaml.h"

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
    const char *compiler; /* on the axis of host compilers: the kind that it is about */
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

const char *matrix_digest(arena *a, const matrix *m);

/* The index of an axis named in any letter case, or -1. clang is on that of gcc. */
long axis_find(const text_list *axes, const char *name);

/* For a name that it finds: the kind of host compiler that it stands for, or NULL. */
const char *axis_compiler(const char *name);

/* Adds the choices that `written` names. Returns NULL, or what is wrong. */
const char *term_read(term *out, arena *a, const char *axis, const char *written);

const char *selector_text(arena *a, const selector *s, const text_list *axes);

/* Checks each ${matrix.AXIS} in a scalar. With no `axes`, none may be there. */
bool placeholders_check(const reader *r, const node *n, const text_list *axes);

/* An absolute path for one that starts with "~/" or is relative to the matrix file. */
bool reader_path(const char **out, const reader *r, const node *n);

/* Checks that a relative path or pattern cannot leave the folder that it starts in. */
bool reader_check_inside(const reader *r, const node *n, const char *what);

typedef struct {
    const char *name;
    axis_kind kind;
    text_list values;  /* each once, so that cells can be compared by their pointers */
    json_t *index;     /* from a value to its place in `values` */
    bool asked_all;    /* so its values move with what is on offer */
    text_list offered; /* what `all` stands for */
    json_t *exact;     /* the offer's answers: a version, or null */
} axis_domain;

typedef struct grid_domain {
    arena *a; /* the grid's */
    axis_domain axes[MATRIX_MAX_AXES];
} grid_domain;

grid_domain *domain_new(arena *a, const text_list *axes);

/* The one copy of `value` on this axis. */
const char *domain_intern(arena *a, axis_domain *axis, const char *value);

/* What to do with a cell when even the offer cannot say whether it matches. */
typedef enum {
    DOUBT_MISSES,
    DOUBT_MATCHES
} doubt;

/* Sets marks[i] for each cell that matches, and returns whether any does. A cell that is already
 * marked is not worth a question to the offer, once another has matched. */
bool selector_mark(bool *marks, grid *g, const selector *s, const matrix_offer *offer, doubt rule);

/* The first term that no value of its axis can match, or NULL. */
const term *selector_dead_term(const grid *g, const selector *s);

/* Whether it could match on another day, when `latest`, `all` or `13` stand for other versions. */
bool selector_may_move(const grid *g, const selector *s);

/* Warns of each choice that matches no value; `where` starts the line. */
void selector_warn_of_dead_choices(grid *g, const selector *s, const char *where);

/* "gcc has 9, 12, 14", for a message. */
const char *domain_summary(arena *a, const grid *g, const term *t);

#endif
