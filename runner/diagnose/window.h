/* A bounded view that slides over the cleaned log. Its text has no margins, no empty lines and
 * none of cusweep's own lines. */
#ifndef CUSWEEP_DIAGNOSE_WINDOW_H
#define CUSWEEP_DIAGNOSE_WINDOW_H

#include "diagnose/input.h"
#include "diagnose/pattern.h"

typedef struct window window;

typedef struct {
    span all;
    size_t from, to; /* the part of `all` that no other view has; the rest is context */
    size_t origin;   /* where `all` starts in the whole cleaned text */
} view;

/* Lines before `first_line` are counted and left out. */
window *window_open(arena *a, input *in, long first_line);

/* Moves on. The view lasts until the next call. False at the end of the log. */
bool window_next(window *w, view *out);

/* The line of the file that a place in the current view came from. */
long window_line(const window *w, size_t at);

/* At most `before` bytes before a place and `after` from it on. */
span view_around(const view *v, size_t at, size_t before, size_t after);

/* The same, without leaving the place's line. */
span view_line(const view *v, size_t at, size_t before, size_t after);

#endif
