/* The commits and tags behind a pinned source. These only read its mirror. */
#ifndef CUSWEEP_SOURCE_HISTORY_H
#define CUSWEEP_SOURCE_HISTORY_H

#include "source/source.h"

typedef struct source_history source_history;

/* It lasts as long as the arena, which also gets what the functions below return. NULL on failure.
 */
source_history *history_open(arena *a, const source *pinned, error *err);

/* An object with the commit of each tag, as they were when the source was pinned. */
json_t *history_tags(const source_history *h);

/* First the first. */
text_list history_parents(const source_history *h, const char *commit);

/* The newest commit that both descend from, which may be one of them; or NULL. */
const char *history_base(const source_history *h, const char *one, const char *other);

/* A line of commits from `from` to `to`, both included, each a parent of the next; first parents
 * where there is a choice. Empty when there is none. */
text_list history_line(const source_history *h, const char *from, const char *to);

#endif
