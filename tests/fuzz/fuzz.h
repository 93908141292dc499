/* What every fuzzer includes. */
#ifndef CUSWEEP_TESTS_FUZZ_H
#define CUSWEEP_TESTS_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void fuzz_require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "broken promise: %s\n", what);
        abort();
    }
}

/* The input up to its first NUL. */
static inline char *fuzz_text(arena *a, const uint8_t *data, size_t size)
{
    return text_slice(a, (const char *)data, strnlen((const char *)data, size));
}

#endif
