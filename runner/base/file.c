#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    CHUNK = 65536
};

static void close_descriptor(void *descriptor)
{
    close(*(int *)descriptor);
}

/* The descriptor is closed together with the arena. */
static int open_in(arena *a, const char *path, int flags)
{
    int *descriptor = arena_alloc(a, 1, sizeof *descriptor);
    *descriptor = open(path, flags | O_CLOEXEC, 0666);
    if (*descriptor >= 0) {
        arena_defer(a, close_descriptor, descriptor);
    }
    return *descriptor;
}

char *file_read(arena *a, size_t *size, const char *path, error *err)
{
    SCOPED_ARENA(scratch);
    int from = open_in(scratch, path, O_RDONLY);
    buffer content = {0};
    buffer_add(a, &content, "", 0);
    char chunk[CHUNK];
    ssize_t got = -1;
    while (from >= 0 && (got = TEMP_FAILURE_RETRY(read(from, chunk, sizeof chunk))) > 0) {
        buffer_add(a, &content, chunk, (size_t)got);
    }
    if (got < 0) {
        error_describe_system(err, "cannot read %s", path);
        return NULL;
    }
    if (size) {
        *size = content.size;
    }
    return content.data;
}

bool file_put(int descriptor, const void *data, size_t size)
{
    for (const char *at = data; size > 0;) {
        ssize_t put = TEMP_FAILURE_RETRY(write(descriptor, at, size));
        if (put < 0) {
            return false;
        }
        at += put;
        size -= (size_t)put;
    }
    return true;
}

bool file_send(int descriptor, const char *path, error *err)
{
    SCOPED_ARENA(scratch);
    int from = open_in(scratch, path, O_RDONLY);
    char chunk[CHUNK];
    ssize_t got = -1;
    while (from >= 0 && (got = TEMP_FAILURE_RETRY(read(from, chunk, sizeof chunk))) > 0) {
        if (!file_put(descriptor, chunk, (size_t)got)) {
            return error_system(err, "cannot copy %s", path);
        }
    }
    return got == 0 || error_system(err, "cannot read %s", path);
}

/* A process's id would not do: sandboxes and machines that share a folder have the same ones. */
char *file_draft_name(arena *a, const char *path)
{
    unsigned mark = 0;
    if (getrandom(&mark, sizeof mark, GRND_NONBLOCK) != sizeof mark) {
        mark = (unsigned)getpid();
    }
    return text_format(a, "%s.%08x.tmp", path, mark);
}

bool file_write(const char *path, const void *data, size_t size, error *err)
{
    SCOPED_ARENA(scratch);
    const char *draft = file_draft_name(scratch, path);
    int to = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (to < 0) {
        return error_system(err, "cannot write %s", path);
    }
    bool whole = file_put(to, data, size);
    /* NFS may tell of a full disk only when the file is closed. */
    if (close(to) == 0 && whole && rename(draft, path) == 0) {
        return true;
    }
    error_describe_system(err, "cannot write %s", path);
    unlink(draft);
    return false;
}

int file_try_room(const char *path, off_t size)
{
    SCOPED_ARENA(scratch);
    /* Going past this limit would be answered with a signal. */
    struct rlimit most;
    if (getrlimit(RLIMIT_FSIZE, &most) == 0 && most.rlim_cur < (rlim_t)size) {
        size = (off_t)most.rlim_cur;
    }
    const char *trial = file_draft_name(scratch, path);
    int to = open(trial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (to < 0) {
        return errno;
    }
    int failure = size > 0 ? posix_fallocate(to, 0, size) : 0;
    failure = close(to) != 0 && !failure ? errno : failure;
    unlink(trial);
    return failure;
}

static bool take_lock(arena *a, const char *path, int operation, error *err)
{
    int lock = open_in(a, path, O_RDWR | O_CREAT);
    if (lock < 0 || TEMP_FAILURE_RETRY(flock(lock, operation)) != 0) {
        return error_system(err, "cannot lock %s", path);
    }
    return true;
}

bool file_lock(arena *a, const char *path, bool wait, error *err)
{
    return take_lock(a, path, LOCK_EX | (wait ? 0 : LOCK_NB), err);
}

bool file_lock_shared(arena *a, const char *path, error *err)
{
    return take_lock(a, path, LOCK_SH, err);
}
