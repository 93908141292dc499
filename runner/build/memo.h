/* Files of the compiler cache that the shim keeps itself. Each carries the digest of its content,
 * so that a damaged one counts as absent. */
#ifndef CUSWEEP_BUILD_MEMO_H
#define CUSWEEP_BUILD_MEMO_H

#include <stdbool.h>

#include "base/arena.h"

/* Makes its folder too. Losing one costs only time. */
bool memo_write(const char *path, const char *data, size_t size);

/* The content, with a NUL after it; or NULL. `size` may be NULL. */
const char *memo_read(arena *a, size_t *size, const char *path);

#endif
