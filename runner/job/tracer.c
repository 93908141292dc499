#include "job/tracer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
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

/* Follows the build's own links until the path has left its folders. The machine's links stay in
 * it, since they may come to lead elsewhere. */
static const char *follow(arena *a, accesses *seen, pid_t process, const char *path)
{
    const char *place = NULL;
    for (int i = 0; i < MOST_LINKS && (place = own_place(seen, path)); i++) {
        const char *next = one_step_on(a, seen, process, path, strlen(place));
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

/* For the reaper, while `process` waits in a call. `folder` is its descriptor, or AT_FDCWD. False
 * when it is about to run a program that would gain privileges. */
static bool accesses_note(accesses *seen, pid_t process, access_use use, int folder,
                          const char *path)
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

/* For the reaper: a process of the build is about to get a signal. */
static void accesses_note_signal(const accesses *seen, int number)
{
    observed_signal(seen->outside, number);
}

#if defined(__x86_64__)
#define OWN_ARCH AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define OWN_ARCH AUDIT_ARCH_AARCH64
#else
#define OWN_ARCH 0 /* no call is understood, so nothing is watched */
#endif

enum {
    NONE = -1,
    CHUNK = 256, /* divides the size of a page, past which a path need not be readable */
    /* What the filter tells of a call that has no row. */
    FOREIGN = 0xfffe,
    TRACING = 0xffff
};

/* The positions of a call's arguments. Without a `use`, its flags tell. */
static const struct call_form {
    long number;
    access_use use;
    int folder, path, flags;
} forms[] = {
    {SYS_openat, 0, 0, 1, 2},
    {SYS_newfstatat, USE_LOOK, 0, 1, 3},
    {SYS_statx, USE_LOOK, 0, 1, 2},
    {SYS_faccessat, USE_LOOK, 0, 1, NONE},
    {SYS_faccessat2, USE_LOOK, 0, 1, 3},
    {SYS_readlinkat, USE_LOOK, 0, 1, NONE},
    {SYS_chdir, USE_LOOK, NONE, 0, NONE},
    {SYS_openat2, USE_READ, 0, 1, NONE},
    {SYS_execve, USE_RUN, NONE, 0, NONE},
    {SYS_execveat, USE_RUN, 0, 1, NONE},
    {SYS_mkdirat, USE_MAKE, 0, 1, NONE},
    {SYS_renameat, USE_WRITE, 2, 3, NONE},
    {SYS_renameat2, USE_WRITE, 2, 3, NONE},
    {SYS_symlinkat, USE_WRITE, 1, 2, NONE},
    {SYS_linkat, USE_WRITE, 2, 3, NONE},
#ifdef SYS_open
    {SYS_open, 0, NONE, 0, 1},
    {SYS_stat, USE_LOOK, NONE, 0, NONE},
    {SYS_lstat, USE_LOOK, NONE, 0, NONE},
    {SYS_access, USE_LOOK, NONE, 0, NONE},
    {SYS_readlink, USE_LOOK, NONE, 0, NONE},
    {SYS_mkdir, USE_MAKE, NONE, 0, NONE},
    {SYS_creat, USE_WRITE, NONE, 0, NONE},
    {SYS_rename, USE_WRITE, NONE, 1, NONE},
    {SYS_symlink, USE_WRITE, NONE, 1, NONE},
    {SYS_link, USE_WRITE, NONE, 1, NONE},
#endif
};

bool tracer_attach(pid_t child)
{
    long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                   PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL;
    return OWN_ARCH != 0 && ptrace(PTRACE_SEIZE, child, NULL, options) == 0;
}

typedef struct {
    struct sock_filter *items;
    size_t count;
} program;

static void add(arena *a, program *p, uint16_t code, uint32_t value, uint8_t skip_yes,
                uint8_t skip_no)
{
    LIST_ADD(a, p, (struct sock_filter){code, skip_yes, skip_no, value});
}

static void add_stop(arena *a, program *p, long number, uint32_t tag)
{
    add(a, p, BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)number, 0, 1);
    add(a, p, BPF_RET | BPF_K, SECCOMP_RET_TRACE | tag, 0, 0);
}

/* The same, only where a flag of one argument is as `set` says. */
static void add_stop_by_flag(arena *a, program *p, long number, uint32_t tag, int argument,
                             uint32_t flag, bool set)
{
    size_t place = offsetof(struct seccomp_data, args) + (size_t)argument * sizeof(uint64_t);
    add(a, p, BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)number, 0, 4);
    add(a, p, BPF_LD | BPF_W | BPF_ABS, (uint32_t)place, 0, 0);
    add(a, p, BPF_JMP | BPF_JSET | BPF_K, flag, !set, set);
    add(a, p, BPF_RET | BPF_K, SECCOMP_RET_TRACE | tag, 0, 0);
    add(a, p, BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0, 0);
}

bool tracer_begin(void)
{
    SCOPED_ARENA(a);
    program p = {0};
    add(a, &p, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch), 0, 0);
    add(a, &p, BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCH, 1, 0);
    add(a, &p, BPF_RET | BPF_K, SECCOMP_RET_TRACE | FOREIGN, 0, 0);
    add(a, &p, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr), 0, 0);
    for (uint32_t i = 0; i < COUNT_OF(forms); i++) {
        if (forms[i].use == USE_LOOK && forms[i].flags != NONE) {
            /* With that flag it is fstat, of a file whose opening was seen. */
            add_stop_by_flag(a, &p, forms[i].number, i, forms[i].flags, AT_EMPTY_PATH, false);
        } else {
            add_stop(a, &p, forms[i].number, i);
        }
    }
    add_stop(a, &p, SYS_ptrace, TRACING);
    add_stop_by_flag(a, &p, SYS_clone, TRACING, 0, CLONE_UNTRACED, true);
    add(a, &p, BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0, 0);
    /* Without the flag, some kernels slow a filtered process down against speculation. */
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                   &(struct sock_fprog){(unsigned short)p.count, p.items}) == 0;
}

static bool read_path(char *path, pid_t process, uint64_t address)
{
    for (size_t size = 0; size + CHUNK <= PATH_MAX;) {
        size_t part = CHUNK - (address + size) % CHUNK;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is another process's */
        const struct iovec from = {(void *)(uintptr_t)(address + size), part};
        if (process_vm_readv(process, &(struct iovec){path + size, part}, 1, &from, 1, 0) < 0) {
            return false;
        }
        if (memchr(path + size, '\0', part)) {
            return true;
        }
        size += part;
    }
    errno = ENAMETOOLONG;
    return false;
}

static access_use use_of_open(uint64_t flags)
{
    if ((flags & O_ACCMODE) == O_WRONLY || (flags & (O_TRUNC | O_EXCL))) {
        return USE_WRITE;
    }
    return flags & O_PATH ? USE_LOOK : flags & O_CREAT ? USE_MAKE : USE_READ;
}

static bool note_call(accesses *seen, pid_t process)
{
    struct __ptrace_syscall_info stop;
    if (ptrace(PTRACE_GET_SYSCALL_INFO, process, sizeof stop, &stop) <= 0) {
        return errno == ESRCH;
    }
    if (stop.seccomp.ret_data >= COUNT_OF(forms) ||
        forms[stop.seccomp.ret_data].number != (long)stop.seccomp.nr) {
        return false;
    }
    const struct call_form *form = &forms[stop.seccomp.ret_data];
    const uint64_t *arguments = stop.seccomp.args;
    char path[PATH_MAX];
    if (!read_path(path, process, arguments[form->path])) {
        /* The kernel will refuse such a path too. */
        return errno == EFAULT || errno == ESRCH || errno == ENAMETOOLONG;
    }
    return accesses_note(seen, process, form->use ? form->use : use_of_open(arguments[form->flags]),
                         form->folder == NONE ? AT_FDCWD : (int)arguments[form->folder], path);
}

bool tracer_resume(accesses *seen, pid_t process, int wait_status)
{
    int event = wait_status >> 16;
    int number = WSTOPSIG(wait_status);
    if (event == PTRACE_EVENT_SECCOMP && !note_call(seen, process)) {
        return false;
    }
    if (event == 0) {
        accesses_note_signal(seen, number);
    }
    /* One that was told to stop stays so until it is told to continue. */
    bool suspended = event == PTRACE_EVENT_STOP && number != SIGTRAP;
    ptrace(suspended ? PTRACE_LISTEN : PTRACE_CONT, process, NULL, (long)(event ? 0 : number));
    return true;
}
