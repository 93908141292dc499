/* Finds passwords and tokens in text by where they stand: in a URL, or after a name that says so.
 */
#ifndef CUSWEEP_BASE_CREDENTIALS_H
#define CUSWEEP_BASE_CREDENTIALS_H

#include <stdbool.h>

#include "base/arena.h"

/* Offsets into the text, in this order. */
typedef struct {
    size_t lead;   /* what announces it: "TOKEN=" or "://" */
    size_t start;  /* what a variable would stand for: "user:password" */
    size_t secret; /* "password" */
    size_t end;
    const char *name; /* for that variable: API_TOKEN for -DAPI_TOKEN and --api-token */
    bool maybe_user;  /* it may as well be a plain user name */
} credential;

typedef struct {
    credential *items;
    size_t count;
} credential_list;

/* They come in no order, and one may lie within another. $NAME is none. */

credential_list credentials_in_script(arena *a, const char *script);

/* One word of a command line, or one variable. `previous` is the word before it, or NULL. */
credential_list credentials_in_word(arena *a, const char *previous, const char *word);

/* What a build prints. It quotes source code, so a name counts only in capitals or as an option. */
credential_list credentials_in_output(arena *a, const char *output);

#endif
