/* Puts *** in the place of the secrets that are known, and of what credentials_in_output finds. */
#ifndef CUSWEEP_BASE_MASKER_H
#define CUSWEEP_BASE_MASKER_H

#include "base/credentials.h"
#include "base/text.h"

#define SECRET_MASK "***"

/* In a known value, what comes before this must come before the secret, and is not masked. */
#define MASKER_AFTER '\001'

enum {
    SECRET_SHORTEST = 6 /* to mask less wherever it stands would garble a log, and give it away */
};

/* Whether a value can be masked wherever it stands: it is long enough, and no part of a message
 * by which a cause is found. */
bool masker_is_distinct(const char *value);

/* Adds a value to `known`: whole, line by line, and as shells, URLs and JSON write it. */
void masker_learn(arena *a, text_list *known, const char *value);

/* The same for what was found in `text`. One that is not distinct is masked only where it is
 * announced as it is there; `previous` is the word before `text`, or NULL. */
void masker_learn_found(arena *a, text_list *known, const char *previous, const char *text,
                        credential_list found);

/* `known` may be NULL. NULL stays NULL, and a text without a secret is returned itself. */
const char *masker_text(arena *a, const text_list *known, const char *text);

/* Masks a stream, however it is cut into pieces. It holds back the unfinished line. */
typedef struct masker masker;

masker *masker_new(arena *a, const text_list *known, sink next);
void masker_add(masker *m, const char *data, size_t size);

/* Returns whether anything was masked. */
bool masker_end(masker *m);

#endif
