/* The values of axes as people type them, made normal. */
#ifndef CUSWEEP_MATRIX_SPELLING_H
#define CUSWEEP_MATRIX_SPELLING_H

#include "base/text.h"

typedef enum {
    KIND_VERSION,
    KIND_TARGET,
    KIND_WORD /* an axis of the user's own */
} axis_kind;

axis_kind spelling_kind(const char *axis);

/* Trimmed, and in lower case. */
char *spelling_fold(arena *a, const char *text);

/* Adds the values that `written` names to `out`; "all" is added as it is.
 * Returns NULL, or what is wrong and what to write instead. */
const char *spelling_values(text_list *out, arena *a, const char *axis, const char *written);

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Whether `text` is not empty and has only these characters. */
bool spelling_only(const char *text, const char *characters);

/* Adds the normalised targets that `written` names, such as the two of "7.5;8.0+PTX", to `out`.
 * Returns NULL, or what is wrong with it and what to write instead. */
const char *target_read(text_list *out, arena *a, const char *written);

#endif
