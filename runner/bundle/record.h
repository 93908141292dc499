/* What a bundle's records must look like, so that nothing that reads the database meets less than
 * a sweep would have written. */
#ifndef CUSWEEP_BUNDLE_RECORD_H
#define CUSWEEP_BUNDLE_RECORD_H

#include "base/document.h"

enum {
    RECORD_MAX_SHARDS = 1000
};

/* These return the name of the member that is wrong, or NULL. */
const char *record_check_header(const json_t *header);
const char *record_check_cell(const json_t *row, const json_t *header);
const char *record_check_file(const json_t *file);

/* Replaces the control characters in all of its strings, which may end up on a terminal. */
void record_clean(json_t *record);

bool record_was_checked(const json_t *row);

/* Whether the cell has a pass that `check.gpu` has not yet confirmed or refuted. */
bool record_awaits_check(const json_t *row);

/* How much a cell's record tells. Of two records of one cell, the higher stands: a verdict above an
 * error, a check above none, and a failure above a pass. */
int record_rank(const json_t *row);

#endif
