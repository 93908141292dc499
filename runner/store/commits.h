/* What is known of a source's commits: their tags, their verdicts, and which of them broke a cell.
 */
#ifndef CUSWEEP_STORE_COMMITS_H
#define CUSWEEP_STORE_COMMITS_H

#include "store/store.h"

/* `tags` has a commit for each tag; those whose commit has a run are kept. None is forgotten,
 * because a shallow checkout shows only some. */
bool store_note_tags(store *s, const char *name, const pairs *tags, error *err);

/* The latest run at a tag, or at a commit given by its first digits; of any matrix when `name` is
 * NULL. 0 on failure. */
long store_run_at(store *s, const char *name, const char *revision, error *err);

/* The commits at which a cell has been decided. It only guides, so a
 * failure leaves it empty. */
text_list store_commits_of(arena *a, store *s, const char *cell_id);

/* Notes that `guilty` broke a cell that is broken at the commit `bad`. It is shown for each run of
 * that stretch of failures, on the branches that were swept at `bad`. */
bool store_note_culprit(store *s, const char *name, const char *cell_id, const char *bad,
                        const source *guilty, error *err);

/* A cell that passes in this run has a first bad commit no more, on its branch. */
bool store_end_culprits(store *s, long run, error *err);

#endif
