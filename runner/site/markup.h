/* HTML and SVG, put together from the parts in web/parts. */
#ifndef CUSWEEP_SITE_MARKUP_H
#define CUSWEEP_SITE_MARKUP_H

#include "base/map.h"

typedef struct {
    arena *a;
    const text_map *parts;
    buffer text;
} markup;

/* Reads the parts. */
markup markup_open(arena *a);

/* An empty piece with the same parts, in the arena of `like`. */
markup markup_piece(const markup *like);

/* Appends a part, filled from pairs of name and text; a text may be NULL. In a part, {{name}} is
 * that text, escaped; {{&name}} is a piece of markup; and {{?name}} ... {{/name}} is left out when
 * the text is NULL or empty. */
void markup_add(markup *m, const char *part, ...) __attribute__((sentinel));

/* A part for each of the texts, with that as its {{text}}. */
const char *markup_each(const markup *m, const char *part, const text_list *texts);

/* A whole number, for those pairs. */
const char *markup_number(const markup *m, double number);

/* The text for a {{?name}} that says no more than yes or no. */
const char *markup_if(bool condition);

#endif
