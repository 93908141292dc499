#include "build/watch.h"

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
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "build/shim.h"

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

#ifdef __SANITIZE_ADDRESS__
/* The leak checker traces its own process, which the shim of a watched build cannot. */
int __lsan_is_turned_off(void);

int __lsan_is_turned_off(void)
{
    SCOPED_ARENA(a);
    error absent;
    size_t size = 0;
    const char *words = file_read(a, &size, "/proc/self/cmdline", &absent);
    return words && strlen(words) < size && text_equal(words + strlen(words) + 1, SHIM_COMMAND);
}
#endif

bool watch_attach(pid_t child)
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

bool watch_begin(void)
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

bool watch_resume(accesses *seen, pid_t process, int wait_status)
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
