/* Matrix files from text, and an offer that counts its questions. */
#ifndef CUSWEEP_TESTS_MATRIX_SAMPLE_H
#define CUSWEEP_TESTS_MATRIX_SAMPLE_H

#include "matrix/matrix.h"
#include "unit.h"

#define SAMPLE_PATH "/project/ci/nightly.yaml"

/* Two lines that make a valid file of one cell. */
#define SMALLEST "source: .\nmatrix: {gcc: 12, cuda: 12.9, gencode: sm_80}\n"

/* These fail the test unless the file is accepted. */
matrix sample_parse(arena *a, const char *text);
grid sample_expand(arena *a, const char *text, const matrix_offer *offer);

/* The message for a file that reading or expanding must refuse as bad usage. */
const char *sample_mistake(arena *a, const char *text, const matrix_offer *offer);

/* The ids of the selected cells, with spaces between. */
const char *sample_ids(arena *a, const grid *g);

/* Offers gcc 11 to 13 (latest 13.3.0), CUDA 12.9 and 13.0 (latest and 13 are 13.2), sm_80 and
 * sm_90, and knows no torch. Each question is added to `questions`. */
typedef struct {
    matrix_offer offer;
    arena *a;
    text_list questions;
} sample_shop;

sample_shop *sample_offer(arena *a);

#endif
