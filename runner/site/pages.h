/* The site's pages and pictures. Each function appends to `m`. */
#ifndef CUSWEEP_SITE_PAGES_H
#define CUSWEEP_SITE_PAGES_H

#include "site/logs.h"
#include "site/markup.h"
#include "site/timeline.h"

/* Where a page lies, and what it can link to. */
typedef struct {
    const char *root;      /* from the page to the top of the site: "" or "../../" */
    const char *home;      /* from the page to its matrix's folder; NULL on the index of them */
    const char *assets;    /* a digest of the style and the script */
    bool several;          /* the site has an index of matrices */
    bool latest;           /* the page always shows the latest run */
    const site_logs *logs; /* NULL on a page that is kept while logs come and go */

    /* Of the first page, which may show another matrix tomorrow. */
    text_list homes;        /* of every matrix */
    const char *first_home; /* of the matrix that it showed first */
} place;

void page_of_run(markup *m, const place *at, const run_record *run);
void page_of_history(markup *m, const place *at, const timeline *t);
void page_of_projects(markup *m, const place *at, const timeline *all, size_t count);

void picture_of_badge(markup *m, const run_record *run);
void picture_of_grid(markup *m, const run_record *run);

/* The rest is what pages are made of. */

/* Head, navigation and footer around `body`. `kind` is "run", "history" or "projects". Takes the
 * reference to `data`, an object for the script. */
void frame_add(markup *m, const place *at, const char *kind, const char *name, const markup *body,
               json_t *data);

/* A run's commit or content, linked to its forge where that is a known one. */
void frame_add_revision(markup *m, const run_record *run);

/* A bar in which each verdict has its share, and the same as a list. */
void frame_add_shares(markup *m, const size_t counts[VERDICT_COUNT]);
void frame_add_counts(markup *m, const size_t counts[VERDICT_COUNT]);

/* The verdict whose look stands for an exit code. */
const char *frame_mood(status code);

enum {
    SQUARES_ROOMY = 12 /* chips in a row of the grid; more of them are drawn small */
};

/* How many chips stand side by side in a square that holds `count`. */
size_t squares_across(size_t count);

/* A target without "sm_": "80", "75+86", "90+PTX", and "90 PTX" for PTX alone. */
const char *squares_brief(arena *a, const char *target_id);

#endif
