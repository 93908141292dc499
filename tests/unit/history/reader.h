/* Reads support sentences as a person would, from their text alone. */
#ifndef CUSWEEP_TESTS_HISTORY_READER_H
#define CUSWEEP_TESTS_HISTORY_READER_H

#include <jansson.h>

#include "base/text.h"

typedef struct {
    json_t *claimed; /* its keys are places: the values of `axes`, joined by spaces */
    long more;       /* passing cells that are only counted */
    long open;       /* cells without an answer */
} reading;

/* Fails the test on any sentence that it does not understand. */
reading reader_expand(arena *a, const text_list *axes, const text_list *sentences);

#endif
