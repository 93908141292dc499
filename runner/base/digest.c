#include "base/digest.h"

#include <errno.h>
#include <fcntl.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char *finish(arena *a, struct sha256_ctx *state)
{
    uint8_t sum[SHA256_DIGEST_SIZE];
    sha256_digest(state, sizeof sum, sum);
    char *text = arena_alloc(a, 2 * sizeof sum + 1, 1);
    base16_encode_update(text, sizeof sum, sum);
    return text;
}

char *digest_bytes(arena *a, const void *data, size_t size)
{
    struct sha256_ctx state;
    sha256_init(&state);
    sha256_update(&state, size, data);
    return finish(a, &state);
}

char *digest_text(arena *a, const char *text)
{
    return digest_bytes(a, text, strlen(text));
}

char *digest_descriptor(arena *a, int descriptor)
{
    struct sha256_ctx state;
    sha256_init(&state);
    uint8_t chunk[65536];
    ssize_t got = 0;
    while ((got = TEMP_FAILURE_RETRY(read(descriptor, chunk, sizeof chunk))) > 0) {
        sha256_update(&state, (size_t)got, chunk);
    }
    return got == 0 ? finish(a, &state) : NULL;
}

char *digest_file(arena *a, const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return NULL;
    }
    char *digest = digest_descriptor(a, descriptor);
    close(descriptor);
    return digest;
}
