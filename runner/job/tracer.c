#include "job/tracer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/file.h"
#include "job/footprints.h"
#include "sandbox/bubblewrap.h"
#include "shim/footprint.h"
#include "source/lfs.h"
#include "toolchain/reading.h"

/* What only the tracer of a build can see, as records among those of the shim. */

/* The build still runs, so the file may be anything. The holder of its lock may wait for us. */
static void record_call(arena *a, const char *outside, const call *made)
{
    const char *line = calls_line(a, made);
    int to = open(path_join(a, outside, WORK_CALLS),
                  O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (to >= 0) {
        file_put(to, line, strlen(line));
        close(to);
    }
}

/* A process of the build is about to open `path`. `outside` and `inside` are the workspace's. The
 * runtime loads the driver at its first call, and the loader tries folder after folder. */
static void observed_open(const char *outside, const char *inside, pid_t process, const char *path)
{
    if (!text_equal(path_name(path), "libcuda.so.1")) {
        return;
    }
    SCOPED_ARENA(a);
    const char *program = path_link(a, text_format(a, "/proc/%d/exe", process));
    const char *own = program ? path_below(program, inside) : NULL;
    if (own) {
        record_call(a, outside, &(call){.kind = CALL_SOUGHT_GPU, .source = own});
    }
}

/* A process of the build is about to read a file of the checkout, by its path in the workspace. */
static void observed_read(const char *outside, const char *path)
{
    SCOPED_ARENA(a);
    if (lfs_file_is_pointer(path_join(a, outside, path))) {
        record_call(a, outside, &(call){.kind = CALL_POINTER, .source = path});
    }
}

/* A process of the build is about to get a signal. */
static void observed_signal(const char *outside, int number)
{
    static const struct {
        int signal, limit;
        call record;
    } limits[] = {
        {SIGXFSZ,
         RLIMIT_FSIZE,
         {.kind = CALL_NO_ROOM, .detail = "a file reached the limit on its size, ulimit -f"}},
        {SIGXCPU,
         RLIMIT_CPU,
         {.kind = CALL_NO_TIME, .detail = "a process reached the limit on CPU time, ulimit -t"}},
    };
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        struct rlimit ours;
        /* One that the build set for itself is its own affair. */
        if (number == limits[i].signal && getrlimit(limits[i].limit, &ours) == 0 &&
            ours.rlim_cur != RLIM_INFINITY) {
            SCOPED_ARENA(a);
            record_call(a, outside, &limits[i].record);
        }
    }
}

/* The paths outside its own folder that a build has used. The reaper of each step writes them into
 * memory that it shares with the build's process. */

enum {
    RECORD_BYTES = 32 << 20,
    MOST_LINKS = 40,
    SCRIPT_HEAD = 256
};

typedef struct {
    watch_state state;
    bool asked_git, sought_host;
    size_t size;
    char entries[]; /* each is the use, the stamp, a space, the path and a NUL */
} record;

struct accesses {
    record *shared;
    const char *outside, *inside, *checkout;
    bool sandboxed;
    /* The rest is each reaper's own. */
    bool set_up; /* bubblewrap has begun, and what it looks at is not the build's */
    bool started;
    int folder; /* the workspace, once the step has started */
    json_t *noted;
    footprints *pieces; /* NULL where no work is shared */
};

/* They describe the moment or the host's name, and differ between the jobs of one CI. */
static const char *const passing[] = {"/proc",          "/sys",      "/dev",
                                      "/run",           "/var/run",  "/etc/hosts",
                                      "/etc/hostname",  "/etc/mtab", "/etc/resolv.conf",
                                      "/etc/machine-id"};

static void unmap(void *shared)
{
    munmap(shared, RECORD_BYTES);
}

accesses *accesses_new(const workspace *w)
{
    arena *a = w->a;
    bool sandboxed = w->order->sandbox;
    record *shared = mmap(NULL, RECORD_BYTES, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (shared == MAP_FAILED) {
        return NULL;
    }
    arena_defer(a, unmap, shared);
    const char *real = sandboxed ? NULL : path_real(a, w->inside);
    const char *inside = real ? real : w->inside;
    accesses *seen = arena_alloc(a, 1, sizeof *seen);
    *seen = (accesses){.shared = shared,
                       .outside = w->outside,
                       .inside = inside,
                       .checkout = path_join(a, inside, WORK_SOURCE),
                       .sandboxed = sandboxed,
                       .started = !sandboxed,
                       .folder = -1,
                       .pieces = w->order->cache ? footprints_new(w) : NULL,
                       .noted = document_own(a, json_object())};
    return seen;
}

void accesses_set_state(accesses *seen, watch_state state)
{
    seen->shared->state = state > seen->shared->state ? state : seen->shared->state;
}

watch_state accesses_state(const accesses *seen)
{
    return seen->shared->state;
}

bool accesses_asked_git(const accesses *seen)
{
    return seen->shared->asked_git;
}

bool accesses_sought_host(const accesses *seen)
{
    return seen->shared->sought_host;
}

static bool is_passing(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(passing); i++) {
        if (path_below(path, passing[i])) {
            /* People keep their work in these. */
            return !path_below(path, "/dev/shm") && !path_below(path, "/run/media");
        }
    }
    return strstr(path, "/__pycache__");
}

void accesses_add(accesses *seen, access_use use, const char *path)
{
    SCOPED_ARENA(a);
    const char *key = text_format(a, "%c%s", use, path);
    seen->shared->sought_host |= text_equal(path, "/etc/resolv.conf");
    if (json_object_get(seen->noted, key) || path_below(path, seen->inside) || is_passing(path)) {
        return;
    }
    record *r = seen->shared;
    const char *stamp = reading_stamp(a, use == USE_READ ? READING_OPENED : READING_LOOKED, path);
    const char *entry = text_format(a, "%c%s %s", use, stamp, path);
    size_t size = strlen(entry) + 1;
    if (sizeof *r + r->size + size > RECORD_BYTES) {
        accesses_set_state(seen, WATCH_PARTIAL);
        return;
    }
    json_object_set_new_nocheck(seen->noted, key, json_true());
    memcpy(r->entries + r->size, entry, size);
    r->size += size;
}

void accesses_visit(const accesses *seen, access_visitor *visit, void *context)
{
    const record *r = seen->shared;
    for (const char *entry = r->entries; entry < r->entries + r->size; entry += strlen(entry) + 1) {
        SCOPED_ARENA(a);
        size_t head = strcspn(entry, " ");
        visit(context, (access_use)*entry, entry + head + 1, text_slice(a, entry + 1, head - 1));
    }
}

static const char *as_seen_by(arena *a, pid_t process, const char *path)
{
    return text_format(a, "/proc/%d/root%s", process, path);
}

/* The place that `path` lies in, if links there are the build's and not the machine's. */
static const char *own_place(const accesses *seen, const char *path)
{
    static const char *const in_sandbox[] = {SANDBOX_FIXED_TOOLKIT, "/tmp", "/var/tmp"};
    for (size_t i = 0; seen->sandboxed && i < COUNT_OF(in_sandbox); i++) {
        if (path_below(path, in_sandbox[i])) {
            return in_sandbox[i];
        }
    }
    return path_below(path, seen->inside) ? seen->inside : NULL;
}

/* The path after the first link or ".." in it; NULL when it has neither. */
static const char *one_step_on(arena *a, accesses *seen, pid_t process, const char *path,
                               size_t from)
{
    for (size_t end = from;; end += 1 + strcspn(path + end + 1, "/")) {
        const char *head = text_slice(a, path, end);
        const char *link =
            text_ends(head, "/..") ? NULL : path_link(a, as_seen_by(a, process, head));
        /* The sandbox may show parts of the machine's /tmp in the build's. */
        if (link && !text_equal(head, SANDBOX_FIXED_TOOLKIT)) {
            accesses_add(seen, USE_LOOK, head);
        }
        if (link || text_ends(head, "/..")) {
            const char *next =
                link ? path_join(a, path_parent(a, head), link) : path_absolute(a, "/", head);
            return text_format(a, "%s%s", next, path + end);
        }
        if (!path[end]) {
            return NULL;
        }
    }
}

/* One look instead of one for each step. The compiler cache is mounted only where the build is. */
static bool has_no_link(const accesses *seen, const char *path)
{
    const char *own = path_below(path, seen->inside);
    if (!own || path_below(own, WORK_CACHE) || strstr(path, "/..")) {
        return false;
    }
    const struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
    int found = (int)syscall(SYS_openat2, seen->folder, own, &how, sizeof how);
    return found >= 0 ? close(found) == 0 : errno == ENOENT;
}

/* Follows the build's own links until the path has left its folders. The machine's links stay in
 * it, since they may come to lead elsewhere. */
static const char *follow(arena *a, accesses *seen, pid_t process, const char *path)
{
    const char *place = NULL;
    for (int i = 0; i < MOST_LINKS && (place = own_place(seen, path)); i++) {
        const char *next =
            has_no_link(seen, path) ? NULL : one_step_on(a, seen, process, path, strlen(place));
        if (!next) {
            break;
        }
        path = next;
    }
    const char *moved = seen->sandboxed ? path_below(path, SANDBOX_MOVED_TOOLKIT) : NULL;
    return moved ? path_join(a, SANDBOX_FIXED_TOOLKIT, moved) : path;
}

/* NULL for a descriptor that is no file's. */
static const char *whole_path(arena *a, pid_t process, int folder, const char *path)
{
    if (*path == '/') {
        return path;
    }
    const char *base =
        path_link(a, folder == AT_FDCWD ? text_format(a, "/proc/%d/cwd", process)
                                        : text_format(a, "/proc/%d/fd/%d", process, folder));
    return base && *base == '/' ? path_join(a, base, path) : NULL;
}

/* The kernel opens it without a call of the process's. */
static const char *interpreter_of(arena *a, const char *program)
{
    char head[SCRIPT_HEAD + 1] = "";
    int file = open(program, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        return NULL;
    }
    bool script = read(file, head, SCRIPT_HEAD) > 0 && text_starts(head, "#!");
    close(file);
    const char *name = head + 2 + strspn(head + 2, " \t");
    return script && *name == '/' ? text_slice(a, name, strcspn(name, " \t\n")) : NULL;
}

static bool gains_privileges(const char *program, const struct stat *info)
{
    return ((info->st_mode & S_ISUID) && info->st_uid != geteuid()) ||
           (geteuid() != 0 && (((info->st_mode & S_ISGID) && info->st_gid != getegid()) ||
                               getxattr(program, "security.capability", NULL, 0) > 0));
}

static bool note_run(accesses *seen, pid_t process, const char *path)
{
    SCOPED_ARENA(a);
    bool in_sandbox = seen->set_up;
    seen->started |= in_sandbox;
    seen->folder = seen->folder >= 0 ? seen->folder : open(seen->outside, O_PATH | O_CLOEXEC);
    seen->set_up = seen->sandboxed;
    const char *program = path_below(path, seen->inside) ? as_seen_by(a, process, path) : path;
    struct stat info;
    bool regular = stat(program, &info) == 0 && S_ISREG(info.st_mode);
    if (seen->started) {
        accesses_add(seen, USE_READ, path);
        const char *interpreter = regular ? interpreter_of(a, program) : NULL;
        if (interpreter) {
            accesses_add(seen, USE_READ, follow(a, seen, process, interpreter));
        }
    }
    /* In the sandbox no program does. */
    return in_sandbox || !regular || !gains_privileges(program, &info);
}

/* Most calls repeat an earlier one, on a path that the build does not change. */
static bool is_repeated(accesses *seen, access_use use, const char *path)
{
    const char *own = path_below(path, seen->inside);
    bool lasting = own ? workspace_is_furnished(own) : !own_place(seen, path);
    char key[PATH_MAX + 2] = {'=', (char)use};
    if (!lasting || (use != USE_LOOK && use != USE_READ) || strlen(path) >= PATH_MAX) {
        return false;
    }
    memcpy(key + 2, path, strlen(path) + 1);
    if (json_object_get(seen->noted, key)) {
        return true;
    }
    json_object_set_new_nocheck(seen->noted, key, json_true());
    return false;
}

static char footprint_letter(access_use use)
{
    return (char)(use == USE_LOOK                     ? FOOTPRINT_LOOKED
                  : use == USE_READ || use == USE_RUN ? FOOTPRINT_READ
                                                      : FOOTPRINT_WRITTEN);
}

bool accesses_note(accesses *seen, pid_t process, access_use use, int folder, const char *path)
{
    SCOPED_ARENA(a);
    path = seen->started || use == USE_RUN ? whole_path(a, process, folder, path) : NULL;
    if (!path) {
        return true;
    }
    observed_open(seen->outside, seen->inside, process, path);
    if (seen->pieces) {
        footprints_note(seen->pieces, process, footprint_letter(use), path);
    }
    if (is_repeated(seen, use, path)) {
        return true;
    }
    path = follow(a, seen, process, path);
    if (use == USE_RUN) {
        return note_run(seen, process, path);
    }
    if (!path_below(path, seen->inside)) {
        accesses_add(seen,
                     use != USE_MAKE        ? use
                     : !path_exists(path)   ? USE_WRITE
                     : path_is_folder(path) ? USE_LOOK
                                            : USE_READ,
                     path);
    } else if (use == USE_READ && path_below(path, seen->checkout)) {
        /* A search of the whole checkout lists its folders. */
        seen->shared->asked_git |= strstr(path + strlen(seen->checkout), "/.git/") &&
                                   !path_is_folder(as_seen_by(a, process, path));
        observed_read(seen->outside, path_below(path, seen->inside));
    }
    return true;
}

void accesses_note_signal(const accesses *seen, int number)
{
    observed_signal(seen->outside, number);
}
