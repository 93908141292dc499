/* Credentials that a matrix file holds as plain text, and that a script must not pass on. */
#ifndef CUSWEEP_REPRO_HIDDEN_H
#define CUSWEEP_REPRO_HIDDEN_H

#include "matrix/matrix.h"

typedef struct {
    text_list names, values; /* the shell variable that stands for each */
} hidden;

/* Replaces them in `build`, as STEPS_VARIABLE does: what comes before the @ of a URL, and the value
 * in NAME=VALUE where the name ends in TOKEN, PASSWORD or the like. */
hidden hidden_take(arena *a, matrix_build *build);

/* `text` with "***" for each of them. */
const char *hidden_mask(arena *a, const hidden *h, const char *text);

#endif
