/* A log's bytes as UTF-8, whether it came plain, in UTF-16 with a mark, or compressed. */
#ifndef CUSWEEP_DIAGNOSE_INPUT_H
#define CUSWEEP_DIAGNOSE_INPUT_H

#include <stdbool.h>

#include "base/arena.h"

enum {
    INPUT_BLOCK = 96 * 1024 /* the most that one read returns */
};

typedef struct input input;

/* The descriptor stays the caller's. */
input *input_open(arena *a, int descriptor);

/* Fills `out`, which holds INPUT_BLOCK bytes, and returns how many. 0 at the end or on failure. */
size_t input_read(input *in, char *out);

/* Once all is read: what the file is instead of a log, and what to do; or NULL. One in which a
 * failure showed gets the benefit of any doubt. */
const char *input_no_log(const input *in, bool shows_failure);

/* Why reading stopped early, or NULL.  */
const char *input_failure(const input *in);

#endif
