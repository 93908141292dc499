/* The readers of bundles, and of the kept builds in them. Hardly a mutation gets past zstd's
 * checksum, so an input that starts with a brace is taken for what is inside an archive. A tab then
 * stands for a newline, which lets a seed be one line. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"
#include "bundle/batch.h"
#include "bundle/bundle.h"
#include "fuzz.h"
#include "job/pack.h"

static bool write_input(int file, const char *kind, const uint8_t *data, size_t size)
{
    SCOPED_ARENA(a);
    if (size == 0 || data[0] != '{') {
        return file_put(file, data, size);
    }
    uint8_t *plain = arena_alloc(a, size, 1);
    for (size_t i = 0; i < size; i++) {
        plain[i] = data[i] == '\t' ? '\n' : data[i];
    }
    const char *first = text_format(a, "cusweep %s 1\n", kind);
    size_t room = ZSTD_compressBound(size);
    char *packed = arena_alloc(a, room, 1);
    return file_put(file, first, strlen(first)) &&
           file_put(file, packed, ZSTD_compress(packed, room, plain, size, 1));
}

static const char *check_name(void *context, arena *a, const char *name)
{
    (void)context;
    fuzz_require(path_below(path_absolute(a, "/state", name), "/state"), "a file stays inside");
    return NULL;
}

static void read_bundle(arena *a, const char *path)
{
    text_list paths = {0};
    text_list_add(a, &paths, path);
    error err = {0};
    batch read;
    if (bundle_read(a, path, &(bundle_visitor){.place = check_name}, &err) &&
        batch_survey(&read, a, &paths, &err)) {
        batch_missing(a, &read);
    } else {
        fuzz_require(err.status == STATUS_USAGE && *err.text, "a refusal says why");
    }
}

static bool check_entry(void *context, const char *relative, const struct stat *info)
{
    (void)info;
    SCOPED_ARENA(a);
    const workspace *w = context;
    const char *real = path_real(a, path_join(a, path_parent(a, w->outside), relative));
    fuzz_require(!real || path_below(real, w->outside), "no entry or link leads outside");
    return true;
}

static void read_pack(arena *a, const char *path)
{
    error err;
    manifest about = {0};
    zipfile *from = pack_open(&about, a, path, &err);
    if (!from) {
        return;
    }
    const char *top = folder_temporary(a, &err);
    fuzz_require(top, "a folder can be made");
    top = path_real(a, top);
    workspace w = workspace_at(a, &about.order, path_join(a, top, "w"));
    pack_unpack(&(text_list){0}, from, &about, &w, false, &err);
    folder_walk(top, check_entry, &w);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct {
        const char *kind;
        void (*read)(arena *a, const char *path);
    } readers[] = {{"bundle", read_bundle}, {"pack", read_pack}};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        SCOPED_ARENA(a);
        int file = memfd_create(readers[i].kind, 0);
        fuzz_require(file >= 0 && write_input(file, readers[i].kind, data, size),
                     "the input can be written");
        readers[i].read(a, text_format(a, "/proc/self/fd/%d", file));
        close(file);
    }
    return 0;
}
