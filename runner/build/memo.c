#include "build/memo.h"

#include <string.h>

#include "base/digest.h"
#include "base/file.h"

bool memo_write(const char *path, const char *data, size_t size)
{
    SCOPED_ARENA(a);
    buffer sealed = {0};
    buffer_print(a, &sealed, "%s\n", digest_bytes(a, data, size));
    buffer_add(a, &sealed, data, size);
    error ignored;
    return folder_make(path_parent(a, path), &ignored) &&
           file_write(path, sealed.data, sealed.size, &ignored);
}

const char *memo_read(arena *a, size_t *size, const char *path)
{
    error absent;
    size_t whole = 0;
    const char *sealed = file_read(a, &whole, path, &absent);
    const char *end = sealed ? strchr(sealed, '\n') : NULL;
    if (!end) {
        return NULL;
    }
    size_t content = whole - (size_t)(end + 1 - sealed);
    if (size) {
        *size = content;
    }
    return text_starts(sealed, digest_bytes(a, end + 1, content)) ? end + 1 : NULL;
}
