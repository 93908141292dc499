/* The kept wheels that the site offers to pip. */
#ifndef CUSWEEP_SITE_WHEELS_H
#define CUSWEEP_SITE_WHEELS_H

#include "site/timeline.h"

/* Adds those of the latest run, of the run `front` and of the tags, as far as they fit, and the
 * index that says which are there. */
void wheels_write(draft *d, store *s, const char *state, const timeline *t, long front);

#endif
