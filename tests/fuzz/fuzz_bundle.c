/* The reader of bundles. Hardly a mutation gets past zstd's checksum, so an input that is not a
 * whole bundle is taken for what is inside one. */
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"
#include "bundle/batch.h"
#include "fuzz.h"

#define FIRST_LINE "cusweep bundle 1\n"

static bool write_input(int file, const uint8_t *data, size_t size)
{
    SCOPED_ARENA(a);
    if (size > 0 && data[0] != '{') {
        return file_put(file, data, size);
    }
    size_t room = ZSTD_compressBound(size);
    char *packed = arena_alloc(a, room, 1);
    return file_put(file, FIRST_LINE, strlen(FIRST_LINE)) &&
           file_put(file, packed, ZSTD_compress(packed, room, data, size, 1));
}

static const char *check_name(void *context, arena *a, const char *name)
{
    (void)context;
    fuzz_require(path_below(path_absolute(a, "/state", name), "/state"), "a file stays inside");
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(a);
    int file = memfd_create("bundle", 0);
    fuzz_require(file >= 0 && write_input(file, data, size), "the input can be written");
    text_list paths = {0};
    text_list_add(a, &paths, text_format(a, "/proc/self/fd/%d", file));
    error err = {0};
    batch read;
    if (bundle_read(a, paths.items[0], &(bundle_visitor){.place = check_name}, &err) &&
        batch_survey(&read, a, &paths, &err)) {
        batch_missing(a, &read);
    } else {
        fuzz_require(err.status == STATUS_USAGE && *err.text, "a refusal says why");
    }
    close(file);
    return 0;
}
