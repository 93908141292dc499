/* The static site: every matrix of a state folder, with its history. */
#ifndef CUSWEEP_SITE_SITE_H
#define CUSWEEP_SITE_SITE_H

#include <pthread.h>

#include "store/store.h"

typedef struct {
    store *store;
    const char *state;
    const char *folder;      /* absolute */
    const run_record *front; /* the run for the first page, with all that is derived from it */
    bool alone;              /* leave out the other matrices */

} site_request;

/* Replaces the site in the folder, keeping what is unchanged and whatever else the folder holds.
 * Refuses a folder in which it would replace a file that is not its own. */
bool site_write(const site_request *request, error *err);

/* The page that shows a run which was just swept, from the top of the site. */
const char *site_page_of(arena *a, const run_record *run);

/* Writes STATE/site, with the run that stands for the latest matrix on its first page. `fresh` is a
 * run that was just swept, which takes that place if it is of its file's own ref; or NULL. */
bool site_renew(store *s, const run_record *fresh, const char *state, error *err);

#endif
