/* The commits and tags behind a pinned source. These only read its mirror. */
#ifndef CUSWEEP_SOURCE_HISTORY_H
#define CUSWEEP_SOURCE_HISTORY_H

#include "model/run.h"

typedef struct commit_graph commit_graph;

/* It lasts as long as the arena, which also gets what the functions below return. NULL on failure.
 */
commit_graph *commits_open(arena *a, const source *pinned, error *err);

/* Each tag with its commit. */
pairs commits_tags(const commit_graph *h);

/* First the first. */
text_list commits_parents(const commit_graph *h, const char *commit);

/* The newest commit that both descend from, which may be one of them; or NULL. */
const char *commits_base(const commit_graph *h, const char *one, const char *other);

/* A line of commits from `from` to `to`, both included, each a parent of the next; first parents
 * where there is a choice. Empty when there is none. */
text_list commits_line(const commit_graph *h, const char *from, const char *to);

#endif
