/* Reads support sentences as a person would, from their text alone. */
#ifndef CUSWEEP_TESTS_REPORT_READER_H
#define CUSWEEP_TESTS_REPORT_READER_H

#include "base/document.h"

typedef struct {
    json_t *claimed; /* its keys are places: the values of `axes`, joined by spaces */
    long more;       /* passing cells that are only counted */
    long open;       /* cells without an answer */
} reading;

/* Fails the test on any sentence that it does not understand. */
reading reader_expand(arena *a, const text_list *axes, const text_list *sentences);

#endif
