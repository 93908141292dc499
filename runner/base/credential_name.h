/* Whether NAME=VALUE is a credential, by the look of the two. docs/security.md has the rules. */
#ifndef CUSWEEP_BASE_CREDENTIAL_NAME_H
#define CUSWEEP_BASE_CREDENTIAL_NAME_H

#include <stdbool.h>

typedef enum {
    NAME_HARMLESS,
    NAME_DOUBTFUL, /* TOKEN_TYPE, USE_SECRET: only a value that looks generated is one */
    NAME_LIKELY,   /* TOKEN_GITHUB: a number is none */
    NAME_CERTAIN   /* HF_TOKEN */
} name_rating;

/* `name` is in capitals, with underscores between its words. */
name_rating credential_name_rate(const char *name);

bool credential_value_fits(name_rating rating, const char *value);

/* Long, with digits and letters, and no path or URL. */
bool credential_looks_generated(const char *value);

#endif
