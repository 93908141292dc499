#include "store/sharing.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/layout.h"

/* It holds "HOST PID", and its holder keeps touching it. */
#define LEASE "writer"

enum {
    BEAT_S = 2,
    SILENCE_S = 30, /* after which a lease is void */
    LOOK_NS = 250000000
};

/* There are more parallel file systems than a list could name, so it names the local ones. */
bool sharing_is_networked(const char *folder)
{
    static const uint32_t local[] = {
        0x0000EF53, /* ext2, ext3 and ext4 */
        0x58465342, /* XFS */
        0x9123683E, /* Btrfs */
        0x2FC12FC1, /* ZFS */
        0xF2F52010, /* F2FS */
        0xCA451A4E, /* bcachefs */
        0x01021994, /* tmpfs */
        0x858458F6, /* ramfs */
        0x794C7630, /* overlayfs */
    };
    struct statfs info;
    bool known = statfs(folder, &info) == 0;
    for (size_t i = 0; known && i < COUNT_OF(local); i++) {
        if ((uint32_t)info.f_type == local[i]) {
            return false;
        }
    }
    return true;
}

typedef struct {
    char text[128];
    time_t touched;
} holder;

/* Opening a file is what makes NFS ask its server. It allocates nothing, for the sake of the thread
 * that calls it while another forks. */
static bool look(holder *out, const char *path)
{
    *out = (holder){0};
    struct stat info;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    bool seen = fstat(file, &info) == 0 && read(file, out->text, sizeof out->text - 1) >= 0;
    out->touched = seen ? info.st_mtime : 0;
    close(file);
    return seen;
}

/* It is empty for a moment, or for good if its holder was killed then. */
static bool is_lease(const holder *h)
{
    return !*h->text || layout_matches(h->text, "+([!\n ]) " LAYOUT_NUMBER "\n");
}

static const char *host_mark(arena *a)
{
    struct utsname here;
    uname(&here);
    return text_format(a, "%s ", here.nodename);
}

bool sharing_is_leased_away(const char *state)
{
    SCOPED_ARENA(a);
    holder h;
    return look(&h, path_join(a, state, LEASE)) && is_lease(&h) &&
           !text_starts(h.text, host_mark(a)) && time(NULL) - h.touched <= SILENCE_S;
}

typedef struct {
    const char *path, *text;
    int file;
    pthread_t thread;
} lease;

static bool is_lost(const lease *l)
{
    holder h;
    return look(&h, l->path) ? !text_equal(h.text, l->text) : errno == ENOENT;
}

/* A process that was suspended for long may wake to find that another host has moved in. */
static void *keep_beating(void *context)
{
    static const char farewell[] = "cusweep: another host has taken over the state folder\n";
    const lease *l = context;
    for (;;) {
        sleep(BEAT_S);
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
        if (is_lost(l)) {
            file_put(STDERR_FILENO, farewell, strlen(farewell));
            _exit(STATUS_NO_ANSWER);
        }
        futimens(l->file, NULL);
        pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    }
    return NULL;
}

static void give_back(void *context)
{
    const lease *l = context;
    pthread_cancel(l->thread);
    pthread_join(l->thread, NULL);
    close(l->file);
    if (!is_lost(l)) {
        unlink(l->path);
    }
}

static bool hold(arena *a, const char *path, int file, error *err)
{
    lease *l = arena_alloc(a, 1, sizeof *l);
    *l = (lease){.path = path,
                 .text = text_format(a, "%s%ld\n", host_mark(a), (long)getpid()),
                 .file = file};
    /* Signals are for the other threads. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = file_put(file, l->text, strlen(l->text)) && fsync(file) == 0
                      ? pthread_create(&l->thread, NULL, keep_beating, l)
                      : errno;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure != 0) {
        close(file);
        unlink(path);
        errno = failure;
        return error_system(err, "cannot hold %s", path);
    }
    arena_defer(a, give_back, l);
    return true;
}

/* The hosts' clocks need not agree, so the time is the file server's. */
static time_t server_time(const char *lock)
{
    holder h;
    return utimensat(AT_FDCWD, lock, NULL, 0) == 0 && look(&h, lock) ? h.touched : time(NULL);
}

/* Returns when the lease is gone, or shows a sign of life. */
static bool wait_out(const char *path, const char *lock, error *err)
{
    SCOPED_ARENA(a);
    holder first = {0};
    for (holder h; look(&h, path); nanosleep(&(struct timespec){.tv_nsec = LOOK_NS}, NULL)) {
        if (!is_lease(&h)) {
            return error_set(err, STATUS_USAGE,
                             "%s is not cusweep's, and it needs that name here; move it, or choose "
                             "another --state",
                             path);
        }
        if (text_starts(h.text, host_mark(a)) || server_time(lock) - h.touched > SILENCE_S) {
            return unlink(path) == 0 || errno == ENOENT ||
                   error_system(err, "cannot remove %s", path);
        }
        first = first.touched ? first : h;
        if (h.touched != first.touched) {
            error_describe(err, STATUS_NO_ANSWER, "a run on %.*s", (int)strcspn(h.text, " "),
                           h.text);
            err->system_code = EWOULDBLOCK;
            return false;
        }
    }
    return errno == ENOENT || errno == ESTALE || error_system(err, "cannot read %s", path);
}

bool sharing_take_lease(arena *a, const char *state, const char *lock, error *err)
{
    const char *path = path_join(a, state, LEASE);
    holder h;
    if (!sharing_is_networked(state) && !(look(&h, path) && *h.text && is_lease(&h))) {
        return true;
    }
    do {
        int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0) {
            return hold(a, path, file, err);
        }
        if (errno != EEXIST) {
            return error_system(err, "cannot write %s", path);
        }
    } while (wait_out(path, lock, err));
    return false;
}
