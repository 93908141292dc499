/* One matrix through all its runs. */
#ifndef CUSWEEP_SITE_TIMELINE_H
#define CUSWEEP_SITE_TIMELINE_H

#include "site/draft.h"
#include "store/store.h"

typedef struct {
    const run_record *header; /* without its cells */
    long number;
    const char *branch;   /* NULL for the matrix file's own ref */
    bool aside;           /* it is of another, and the matrix has runs of its own */
    const char *stamp;    /* changes with what is known of the run; NULL until it has finished */
    const char *verdicts; /* for each cell of the roster, its verdict as a digit, or a space */
    status status;
    size_t cells, counts[VERDICT_COUNT];
    size_t regressed, fixed;
    bool has_page;
} moment;

typedef struct {
    const char *name;
    const moment *run; /* of those at its commit, the latest that decided the most */
} release;

typedef struct {
    const char *name;
    const char *home; /* its folder in the site, with a final slash */
    moment *items;    /* oldest first */
    size_t count;
    run_cells roster; /* every cell that it has had, with `id` and `axes` */
    struct {
        release *items; /* the highest version first */
        size_t count;
    } tags;
} timeline;

/* From those of `runs` that have this name, of which there must be one. Reads the cells of the
 * run `front`, and of the runs that the present site does not know. */
bool timeline_read(timeline *out, arena *a, store *s, const draft *d, const run_outlines *runs,
                   const char *name, long front);

/* Writes what the pages load of the history and the tags, and what the next timeline_read starts
 * from. */
void timeline_write(const timeline *t, draft *d);

/* Of the runs that are not aside. */
const moment *timeline_latest(const timeline *t);

/* A copy with only those runs, and no tags. */
timeline timeline_main(arena *a, const timeline *t);

const char *timeline_home(arena *a, const char *name);

/* From the home of its matrix. */
const char *timeline_tag_page(arena *a, const release *tag);

#endif
