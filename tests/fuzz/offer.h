/* What the fuzzers' machine has on offer. */
#ifndef CUSWEEP_TESTS_FUZZ_OFFER_H
#define CUSWEEP_TESTS_FUZZ_OFFER_H

#include "matrix/matrix.h"

/* The context of both is an arena. */
static inline bool offer_all(text_list *out, void *context, const char *axis,
                             const text_list *cudas, error *err)
{
    (void)cudas;
    (void)err;
    *out = text_split(context,
                      text_equal(axis, "gencode") ? "sm_75 sm_90"
                      : text_equal(axis, "gcc")   ? "12 13"
                                                  : "12.4 12.9",
                      " ");
    return true;
}

static inline const char *offer_exact(void *context, const char *axis, const char *value)
{
    (void)context;
    return text_equal(value, "latest") && text_equal(axis, "cuda") ? "13.0" : NULL;
}

#endif
