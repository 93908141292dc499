#include "shim/memo.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"

/* A memo is one frame of zstd, with its checksum. In it are the key and then the parts, each as its
 * size, its bytes and a NUL. */

#define CLAIMS "claims" /* a file whose bytes are locked, each for the keys that begin with it */
#define TRIMMED "trimmed"

enum {
    LARGEST_MEMO = 1 << 29,
    CLAIM_DIGITS = 15,
    TRIM_EVERY_S = 60
};

void memo_add_text(arena *a, memo *to, const char *text)
{
    LIST_ADD(a, to, (memo_part){text_copy(a, text), strlen(text)});
}

static memo cut_up(arena *a, char *data, size_t size)
{
    memo parts = {0};
    for (uint64_t length = 0; size > sizeof length; size -= length + 1, data += length + 1) {
        memcpy(&length, data, sizeof length);
        data += sizeof length;
        size -= sizeof length;
        if (length >= size || data[length]) {
            return (memo){0};
        }
        LIST_ADD(a, &parts, (memo_part){data, length});
    }
    return parts;
}

memo memo_read(arena *a, const char *folder, const char *key)
{
    SCOPED_ARENA(scratch);
    const char *path = path_join(scratch, folder, key);
    struct stat info;
    error absent;
    size_t packed_size = 0;
    const char *packed = lstat(path, &info) == 0 && S_ISREG(info.st_mode)
                             ? file_read(scratch, &packed_size, path, &absent)
                             : NULL;
    unsigned long long size = packed ? ZSTD_getFrameContentSize(packed, packed_size) : 0;
    if (size == 0 || size > LARGEST_MEMO) {
        return (memo){0};
    }
    char *data = arena_alloc(a, size, 1);
    memo parts = ZSTD_decompress(data, size, packed, packed_size) == size ? cut_up(a, data, size)
                                                                          : (memo){0};
    if (parts.count == 0 || !text_equal(parts.items[0].data, key)) {
        return (memo){0};
    }
    utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
    return (memo){parts.items + 1, parts.count - 1};
}

static void add_part(arena *a, buffer *to, const char *data, uint64_t size)
{
    buffer_add(a, to, (const char *)&size, sizeof size);
    buffer_add(a, to, data, size);
    buffer_add(a, to, "", 1);
}

void memo_write(const char *folder, const char *key, const memo *kept)
{
    SCOPED_ARENA(a);
    size_t whole = sizeof(uint64_t) + strlen(key) + 1;
    EACH(part, kept) {
        whole += sizeof(uint64_t) + part->size + 1;
    }
    if (whole > LARGEST_MEMO) {
        return;
    }
    buffer all = {0};
    buffer_reserve(a, &all, whole);
    add_part(a, &all, key, strlen(key));
    EACH(part, kept) {

        add_part(a, &all, part->data, part->size);
    }
    size_t room = ZSTD_compressBound(all.size);
    char *packed = arena_alloc(a, room, 1);
    ZSTD_CCtx *packer = ZSTD_createCCtx();
    if (!packer) {
        return;
    }
    ZSTD_CCtx_setParameter(packer, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(packer, ZSTD_c_checksumFlag, 1);
    size_t size = ZSTD_compress2(packer, packed, room, all.data, all.size);
    ZSTD_freeCCtx(packer);
    error ignored;
    if (!ZSTD_isError(size)) {
        file_write(path_join(a, folder, key), packed, size, &ignored);
    }
}

const char *memo_read_text(arena *a, const char *folder, const char *key)
{
    memo found = memo_read(a, folder, key);
    return found.count == 1 ? found.items[0].data : NULL;
}

void memo_write_text(const char *folder, const char *key, const char *text)
{
    memo_write(folder, key, &(memo){&(memo_part){(char *)text, strlen(text)}, 1});
}

static void let_go(void *descriptor)
{
    close(*(int *)descriptor);
}

/* Where the file system has no such locks, each process does the work for itself. */
static bool lock(arena *a, const char *folder, const char *key, int command)
{
    int *claims = arena_alloc(a, 1, sizeof *claims);
    *claims = open(path_join(a, folder, CLAIMS),
                   O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
    if (*claims < 0) {
        return true;
    }
    arena_defer(a, let_go, claims);
    struct flock one = {.l_type = command == F_OFD_SETLK ? F_WRLCK : F_RDLCK,
                        .l_start = strtoll(text_slice(a, key, CLAIM_DIGITS), NULL, 16),
                        .l_len = 1};
    return TEMP_FAILURE_RETRY(fcntl(*claims, command, &one)) == 0 ||
           (errno != EAGAIN && errno != EACCES);
}

bool memo_claim(arena *a, const char *folder, const char *key)
{
    return lock(a, folder, key, F_OFD_SETLK);
}

void memo_await(const char *folder, const char *key)
{
    SCOPED_ARENA(moment);
    lock(moment, folder, key, F_OFD_SETLKW);
}

typedef struct {
    const char *name;
    time_t used;
    long long bytes;
} kept_file;

static int by_last_use(const void *one, const void *other)
{
    time_t first = ((const kept_file *)one)->used;
    time_t second = ((const kept_file *)other)->used;
    return (first < second) - (first > second);
}

static bool is_due(int folder)
{
    struct stat info;
    if (fstatat(folder, TRIMMED, &info, AT_SYMLINK_NOFOLLOW) == 0 &&
        labs(time(NULL) - info.st_mtime) < TRIM_EVERY_S) {
        return false;
    }
    unlinkat(folder, TRIMMED, 0);
    mknodat(folder, TRIMMED, S_IFREG | 0666, 0);
    return true;
}

/* A build can put anything into the folder, so nothing in it is opened or followed. */
void memo_trim(const char *folder, long long most_bytes)
{
    SCOPED_ARENA(a);
    DIR *list = opendir(folder);
    if (!list) {
        return;
    }
    struct {
        kept_file *items;
        size_t count;
    } files = {0};
    bool due = is_due(dirfd(list));
    for (const struct dirent *entry; due && (entry = readdir(list));) {
        struct stat info;
        if (fstatat(dirfd(list), entry->d_name, &info, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(info.st_mode) && info.st_size > 0) {
            LIST_ADD(a, &files,
                     (kept_file){text_copy(a, entry->d_name), info.st_mtime,
                                 (long long)info.st_blocks * S_BLKSIZE});
        }
    }
    if (files.count > 0) {
        qsort(files.items, files.count, sizeof *files.items, by_last_use);
    }
    long long total = 0;
    EACH(file, &files) {
        total += file->bytes;
        if (total > most_bytes) {
            unlinkat(dirfd(list), file->name, 0);
        }
    }
    closedir(list);
}
