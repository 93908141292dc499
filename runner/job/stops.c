#include "job/stops.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

/* Of Linux 5.19 and 6.6, whose headers the compiler need not have. */
#define WAIT_KILLABLE (1UL << 5)
#define SET_LISTENER_FLAGS SECCOMP_IOW(4, uint64_t)
#define WAKE_ON_THIS_CORE 1UL

#if defined(__x86_64__)
#define OWN_ARCH AUDIT_ARCH_X86_64
#define CAN_UNDO_INTERRUPTIONS true
#elif defined(__aarch64__)
#define OWN_ARCH AUDIT_ARCH_AARCH64
#else
#define OWN_ARCH 0 /* no call is understood, so nothing is watched */
#endif

#ifndef CAN_UNDO_INTERRUPTIONS
#define CAN_UNDO_INTERRUPTIONS false
#endif

enum {
    NONE = -1,
    CHUNK = 256,     /* divides the size of a page, past which a path need not be readable */
    AT_A_PATH = 0xc5 /* what the filter tells ptrace of a call that has a row */
};

#define ABORT SECCOMP_RET_TRACE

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

bool stops_attach(pid_t child)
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

static void add_stop(arena *a, program *p, long number, uint32_t action)
{
    add(a, p, BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)number, 0, 1);
    add(a, p, BPF_RET | BPF_K, action, 0, 0);
}

/* The same, only where a flag of one argument is as `set` says. */
static void add_stop_by_flag(arena *a, program *p, long number, uint32_t action, int argument,
                             uint32_t flag, bool set)
{
    size_t place = offsetof(struct seccomp_data, args) + (size_t)argument * sizeof(uint64_t);
    add(a, p, BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)number, 0, 4);
    add(a, p, BPF_LD | BPF_W | BPF_ABS, (uint32_t)place, 0, 0);
    add(a, p, BPF_JMP | BPF_JSET | BPF_K, flag, !set, set);
    add(a, p, BPF_RET | BPF_K, action, 0, 0);
    add(a, p, BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0, 0);
}

/* Returns what the system call does. */
static long install_filter(uint32_t on_path, unsigned long flags)
{
    SCOPED_ARENA(a);
    program p = {0};
    add(a, &p, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch), 0, 0);
    add(a, &p, BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCH, 1, 0);
    add(a, &p, BPF_RET | BPF_K, ABORT, 0, 0);
    add(a, &p, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr), 0, 0);
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (forms[i].use == USE_LOOK && forms[i].flags != NONE) {
            /* With that flag it is fstat, of a file whose opening was seen. */
            add_stop_by_flag(a, &p, forms[i].number, on_path, forms[i].flags, AT_EMPTY_PATH, false);
        } else {
            add_stop(a, &p, forms[i].number, on_path);
        }
    }
    add_stop(a, &p, SYS_ptrace, ABORT);
    add_stop_by_flag(a, &p, SYS_clone, ABORT, 0, CLONE_UNTRACED, true);
    add_stop_by_flag(a, &p, SYS_seccomp, ABORT, 1, SECCOMP_FILTER_FLAG_NEW_LISTENER, true);
    add(a, &p, BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0, 0);
    /* Without the flag, some kernels slow a filtered process down against speculation. */
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                   &(struct sock_fprog){(unsigned short)p.count, p.items});
}

/* A message with one descriptor. */
typedef struct {
    struct msghdr message;
    struct iovec part;
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
} parcel;

static struct cmsghdr *prepare_parcel(parcel *p)
{
    *p = (parcel){.message = {.msg_iov = &p->part,
                              .msg_iovlen = 1,
                              .msg_control = p->control,
                              .msg_controllen = sizeof p->control},
                  .part = {&p->byte, 1}};
    return CMSG_FIRSTHDR(&p->message);
}

bool stops_begin(int socket)
{
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) {
        return false;
    }
    /* A process can have only one listener, and a container's runtime may be it. */
    int listener = CAN_UNDO_INTERRUPTIONS
                       ? (int)install_filter(SECCOMP_RET_USER_NOTIF,
                                             SECCOMP_FILTER_FLAG_NEW_LISTENER | WAIT_KILLABLE)
                       : -1;
    if (listener < 0) {
        return install_filter(SECCOMP_RET_TRACE | AT_A_PATH, 0) == 0;
    }
    ioctl(listener, SET_LISTENER_FLAGS, WAKE_ON_THIS_CORE);
    parcel sent;
    struct cmsghdr *head = prepare_parcel(&sent);
    *head = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof listener), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(head), &listener, sizeof listener);
    /* With nobody to listen, every path would fail. */
    if (TEMP_FAILURE_RETRY(sendmsg(socket, &sent.message, MSG_NOSIGNAL)) != 1) {
        _exit(STATUS_NO_ANSWER);
    }
    close(listener);
    return true;
}

bool stops_take_listener(int *listener, int socket)
{
    parcel got;
    const struct cmsghdr *head = prepare_parcel(&got);
    ssize_t size = TEMP_FAILURE_RETRY(recvmsg(socket, &got.message, MSG_CMSG_CLOEXEC));
    bool arrived = size == 1 && head->cmsg_type == SCM_RIGHTS;
    *listener = -1;
    if (arrived) {
        memcpy(listener, CMSG_DATA(head), sizeof *listener);
    }
    errno = size == 1 ? EMFILE : errno;
    return arrived || size == 0;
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

static const struct call_form *form_of(long number)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (forms[i].number == number) {
            return &forms[i];
        }
    }
    return NULL;
}

static int folder_of(const struct call_form *form, const uint64_t *arguments)
{
    return form->folder == NONE ? AT_FDCWD : (int)arguments[form->folder];
}

static bool note_call(accesses *seen, pid_t process, long number, const uint64_t *arguments)
{
    const struct call_form *form = form_of(number);
    char path[PATH_MAX];
    if (!form || !read_path(path, process, arguments[form->path])) {
        /* The kernel will refuse such a path too. */
        return form && (errno == EFAULT || errno == ESRCH || errno == ENAMETOOLONG);
    }
    return accesses_note(seen, process, form->use ? form->use : use_of_open(arguments[form->flags]),
                         folder_of(form, arguments), path);
}

static bool note_traced_call(accesses *seen, pid_t process)
{
    struct __ptrace_syscall_info stop;
    if (ptrace(PTRACE_GET_SYSCALL_INFO, process, sizeof stop, &stop) <= 0) {
        return errno == ESRCH;
    }
    return stop.seccomp.ret_data == AT_A_PATH &&
           note_call(seen, process, (long)stop.seccomp.nr, stop.seccomp.args);
}

bool stops_answer(accesses *seen, int listener)
{
    struct seccomp_notif notice = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0) {
        /* Its process has been interrupted. */
        return errno == ENOENT || errno == EINTR;
    }
    uint64_t arguments[COUNT_OF(notice.data.args)];
    memcpy(arguments, notice.data.args, sizeof arguments);
    if (!note_call(seen, (pid_t)notice.pid, notice.data.nr, arguments)) {
        return false;
    }
    struct seccomp_notif_resp go_on = {.id = notice.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    return TEMP_FAILURE_RETRY(ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &go_on)) == 0 ||
           errno == ENOENT;
}

#if defined(__x86_64__)
static bool opens_a_pipe(pid_t process, const struct call_form *form, const uint64_t *arguments)
{
    SCOPED_ARENA(a);
    char path[PATH_MAX];
    struct stat info;
    int folder = folder_of(form, arguments);
    return form->use != USE_LOOK && read_path(path, process, arguments[form->path]) &&
           stat(text_format(a, "/proc/%d/%s/%s", process,
                            *path == '/'         ? "root"
                            : folder == AT_FDCWD ? "cwd"
                                                 : text_format(a, "fd/%d", folder),
                            path),
                &info) == 0 &&
           S_ISFIFO(info.st_mode);
}

/* A signal ends the wait for a listener, and the call would fail with EINTR, which no program
 * expects of `stat`. It is made to start again instead. Only to open a pipe waits by itself. */
static void undo_interruption(pid_t process)
{
    enum {
        RESTART_IF_ASKED = -512, /* the kernel's ERESTARTSYS */
        RESTART_ALWAYS = -513
    };
    struct user_regs_struct now;
    if (ptrace(PTRACE_GETREGS, process, NULL, &now) != 0 || (long)now.rax != RESTART_IF_ASKED) {
        return;
    }
    const struct call_form *form = form_of((long)now.orig_rax);
    if (form && !opens_a_pipe(process, form, (uint64_t[]){now.rdi, now.rsi, now.rdx, now.r10})) {
        now.rax = (unsigned long long)RESTART_ALWAYS;
        ptrace(PTRACE_SETREGS, process, NULL, &now);
    }
}
#else
static void undo_interruption(pid_t process)
{
    (void)process;
}
#endif

bool stops_resume(accesses *seen, pid_t process, int wait_status)
{
    int event = wait_status >> 16;
    int number = WSTOPSIG(wait_status);
    if (event == PTRACE_EVENT_SECCOMP && !note_traced_call(seen, process)) {
        return false;
    }
    if (event == 0) {
        accesses_note_signal(seen, number);
        undo_interruption(process);
    }
    /* One that was told to stop stays so until it is told to continue. */
    bool suspended = event == PTRACE_EVENT_STOP && number != SIGTRAP;
    ptrace(suspended ? PTRACE_LISTEN : PTRACE_CONT, process, NULL, (long)(event ? 0 : number));
    return true;
}
