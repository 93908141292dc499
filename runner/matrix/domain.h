/* The values that a grid's axes can take, and selectors tested against them. Private to matrix/. */
#ifndef CUSWEEP_MATRIX_DOMAIN_H
#define CUSWEEP_MATRIX_DOMAIN_H

#include "matrix/rules.h"
#include "matrix/spelling.h"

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
const char *domain_summary(arena *a, const axis_domain *axis);

#endif
