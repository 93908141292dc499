/* What a bundle's records must look like, so that nothing that reads the database meets less than
 * a sweep would have written. */
#ifndef CUSWEEP_BUNDLE_VALIDATE_H
#define CUSWEEP_BUNDLE_VALIDATE_H

#include <jansson.h>

/* These return the name of the member that is wrong, or NULL. */
const char *bundle_check_header(const json_t *header);
const char *bundle_check_cell(const json_t *row, const json_t *header);
const char *bundle_check_file(const json_t *file);

/* Replaces the control characters in all of its strings, which may end up on a terminal. */
void bundle_clean(json_t *record);

#endif
