/* SHA-256, in hexadecimal. */
#ifndef CUSWEEP_BASE_DIGEST_H
#define CUSWEEP_BASE_DIGEST_H

#include "base/arena.h"

char *digest_bytes(arena *a, const void *data, size_t size);
char *digest_text(arena *a, const char *text);
char *digest_file(arena *a, const char *path); /* NULL when it cannot be read */

char *digest_descriptor(arena *a, int descriptor); /* the same, from its present place */

#endif
