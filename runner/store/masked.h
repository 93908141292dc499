/* Earlier releases stored credentials as they came. They stay as they are in the state folder, and
 * are masked on their way out. */
#ifndef CUSWEEP_STORE_MASKED_H
#define CUSWEEP_STORE_MASKED_H

#include <jansson.h>

#include "base/error.h"
#include "base/text.h"

/* For a masker: the credentials in the recipes that the state's runs have kept. */
text_list masked_known(arena *a, const char *state);

/* A string or an array of them, masked. Takes the reference, and returns a new one. */
json_t *masked_value(const text_list *known, json_t *value);

/* `path` itself if the log holds no credential, else a copy that goes with the arena. NULL on
 * failure. */
const char *masked_log(arena *a, const text_list *known, const char *path, error *err);

#endif
