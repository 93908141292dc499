/* The credentials that a matrix file holds as plain text. As soon as it is read, ${secret.NAME}
 * takes the place of each, so that none gets into a job's file, a digest or anything that is kept.
 */
#ifndef CUSWEEP_MATRIX_CONCEAL_H
#define CUSWEEP_MATRIX_CONCEAL_H

#include "matrix/matrix.h"

#define CONCEAL_OPENING "${secret."

enum {
    CONCEAL_MOST = 1000
};

/* Replaces them, and returns their values by name. It stops looking past CONCEAL_MOST. */
json_t *conceal_build(arena *a, matrix_build *build);

/* The same, and the file's digest is taken again. NULL where there are too many. */
json_t *conceal_matrix(arena *a, matrix *m, error *err);

/* Adds them to a masker's `known`. A concealed build has none. */
void conceal_learn(arena *a, text_list *known, const matrix_build *build);

/* The names in `text`, or in all of a build, each once. */
void conceal_names_in(arena *a, text_list *names, const char *text);
text_list conceal_names(arena *a, const matrix_build *build);

/* `build` with the member NAME of `values` for each ${secret.NAME} that it has one for. */
matrix_build conceal_fill(arena *a, matrix_build build, const json_t *values);

#endif
