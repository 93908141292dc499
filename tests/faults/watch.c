#include "watch.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Newer than some systems' headers: they make a held call deaf to handled signals, and let the two
 * sides take turns on one core. Both are optional. */
#define WAIT_KILLABLE (1U << 5)
#define SET_FLAGS SECCOMP_IOW(4, uint64_t)
#define SYNC_WAKE_UP 1UL

enum {
    LISTENER = 100,
    NONE = -1
};

typedef struct {
    unsigned number;
    const char *kind, *name;
    int descriptor, text; /* the arguments that hold its subject: a file, a path, or both */
} system_call;

static const system_call calls[] = {
    {SYS_openat, "write", "create", 0, 1},         {SYS_write, "write", "write", 0, NONE},
    {SYS_writev, "write", "write", 0, NONE},       {SYS_pwrite64, "write", "write", 0, NONE},
    {SYS_sendfile, "write", "write", 0, NONE},     {SYS_copy_file_range, "write", "write", 2, NONE},
    {SYS_fsync, "write", "sync", 0, NONE},         {SYS_fdatasync, "write", "sync", 0, NONE},
    {SYS_ftruncate, "write", "resize", 0, NONE},   {SYS_fallocate, "write", "resize", 0, NONE},
    {SYS_mkdirat, "write", "mkdir", 0, 1},         {SYS_renameat, "write", "rename", 2, 3},
    {SYS_renameat2, "write", "rename", 2, 3},      {SYS_linkat, "write", "link", 2, 3},
    {SYS_symlinkat, "write", "link", 1, 2},        {SYS_mknodat, "write", "create", 0, 1},
    {SYS_unlinkat, "remove", "unlink", 0, 1},      {SYS_pread64, "read", "read", 0, NONE},
    {SYS_clone, "spawn", "fork", NONE, NONE},      {SYS_clone3, "spawn", "fork", NONE, NONE},
    {SYS_execve, "spawn", "exec", NONE, 0},        {SYS_exit_group, "exit", "exit", NONE, NONE},
    {WATCH_STATEMENT, "database", "run", NONE, 0},
#ifdef SYS_mkdir
    {SYS_mkdir, "write", "mkdir", NONE, 0},        {SYS_rename, "write", "rename", NONE, 1},
    {SYS_link, "write", "link", NONE, 1},          {SYS_symlink, "write", "link", NONE, 1},
    {SYS_chmod, "write", "chmod", NONE, 0},        {SYS_unlink, "remove", "unlink", NONE, 0},
    {SYS_rmdir, "remove", "unlink", NONE, 0},      {SYS_vfork, "spawn", "fork", NONE, NONE},
#endif
};

#define CALL_COUNT (sizeof calls / sizeof calls[0])
#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))

static int install_filter(void)
{
    /* Opening a file counts only where it may create one. */
    struct sock_filter code[2 * CALL_COUNT + 7] = {
        LOAD(nr),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 3),
        LOAD(args[2]),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_CREAT, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        LOAD(nr)};
    unsigned short size = 6;
    for (size_t i = 0; i < CALL_COUNT; i++) {
        code[size++] =
            (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i].number, 0, 1);
        code[size++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
    }
    code[size++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    const struct sock_fprog filter = {size, code};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    const unsigned long flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;
    long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | WAIT_KILLABLE, &filter);
    return (int)(listener >= 0 ? listener
                               : syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter));
}

static _Noreturn void become(char **argv)
{
    /* A test that was started in the background has SIGINT ignored. */
    signal(SIGINT, SIG_DFL);
    int listener = install_filter();
    if (listener >= 0) {
        dup3(listener, LISTENER, O_CLOEXEC);
        kill(getpid(), SIGSTOP);
        execv(argv[0], argv);
    }
    _exit(errno);
}

bool watch_start(watch *out, char **argv)
{
    if (stat(argv[0], &out->program) != 0) {
        return false;
    }
    /* The two share their descriptors until the exec, which is how the listener gets here. */
    out->command = (pid_t)syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0);
    if (out->command == 0) {
        become(argv);
    }
    int wait_status = 0;
    if (out->command < 0 || waitpid(out->command, &wait_status, WUNTRACED) < 0) {
        return false;
    }
    if (!WIFSTOPPED(wait_status)) {
        errno = WEXITSTATUS(wait_status);
        return false;
    }
    out->listener = LISTENER;
    ioctl(LISTENER, SET_FLAGS, SYNC_WAKE_UP);
    return kill(out->command, SIGCONT) == 0;
}

/* Each fills a buffer of PATH_MAX bytes that was zeroed. */

static void read_entry(char *out, pid_t process, const char *name, uint64_t offset)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", process, name);
    int from = open(path, O_RDONLY | O_CLOEXEC);
    if (from >= 0) {
        out[pread(from, out, PATH_MAX / 2, (off_t)offset) > 0 ? PATH_MAX / 2 : 0] = '\0';
        close(from);
    }
}

static void read_descriptor(char *out, pid_t process, int descriptor)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", process, descriptor);
    struct stat info;
    /* A named pipe is on no disk. */
    if (stat(path, &info) == 0 && !S_ISFIFO(info.st_mode)) {
        out[readlink(path, out, PATH_MAX / 2) > 0 ? PATH_MAX / 2 : 0] = '\0';
    }
}

static bool runs_program(const watch *w, pid_t process)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/exe", process);
    struct stat info;
    return stat(path, &info) == 0 && info.st_dev == w->program.st_dev &&
           info.st_ino == w->program.st_ino;
}

static bool is_the_shim(pid_t process)
{
    char name[PATH_MAX] = "";
    read_entry(name, process, "comm", 0);
    return strcmp(name, "shim\n") == 0;
}

static void describe(held_call *out, const system_call *call, const struct seccomp_data *data)
{
    char words[PATH_MAX] = "";
    char file[PATH_MAX] = "";
    char text[PATH_MAX] = "";
    read_entry(words, out->caller, "cmdline", 0);
    if (call->text != NONE) {
        read_entry(text, out->caller, "mem", data->args[call->text]);
    }
    if (call->descriptor != NONE && text[0] != '/') {
        read_descriptor(file, out->caller, (int)data->args[call->descriptor]);
    }
    const char *subject = *file ? file : *text ? text : words;
    bool no_file = call->descriptor != NONE && call->text == NONE && file[0] != '/';
    bool leak_checker = call->number == SYS_clone && (data->args[0] & CLONE_UNTRACED);
    if (no_file || leak_checker || strncmp(subject, "/dev/null", strlen("/dev/null")) == 0) {
        return;
    }
    const char *first = words + strlen(words) + 1;
    const char *who = out->by_tool                   ? "tool"
                      : is_the_shim(out->caller)     ? "shim"
                      : strncmp(first, "__", 2) == 0 ? first + 2
                                                     : "command";
    snprintf(out->line, sizeof out->line, "%.20s %s %s %.2048s%s%.2048s", who, call->kind,
             call->name, subject, *file && *text ? "/" : "", *file ? text : "");
    for (char *at = out->line; (at = strchr(at, '\n'));) {
        *at = ' ';
    }
}

bool watch_next(held_call *out, const watch *w)
{
    struct seccomp_notif request = {0};
    if (ioctl(w->listener, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0) {
        return false;
    }
    *out = (held_call){.id = request.id, .caller = (pid_t)request.pid};
    out->by_tool = !runs_program(w, out->caller) && !is_the_shim(out->caller);
    for (size_t i = 0; i < CALL_COUNT; i++) {
        if (calls[i].number == (unsigned)request.data.nr) {
            describe(out, &calls[i], &request.data);
        }
    }
    return true;
}

void watch_answer(const watch *w, const held_call *call, int failure)
{
    struct seccomp_notif_resp answer = {
        .id = call->id, .error = -failure, .flags = failure ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    ioctl(w->listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}
