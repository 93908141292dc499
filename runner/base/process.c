#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"

enum {
    NOT_STARTED = 127
};

static void reset_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++) {
        signal(number, SIG_DFL);
    }
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* The kernel kills a child with its parent, but not the child's own children. So there is a pipe
 * that the parent alone holds, and whose ends are set to send SIGKILL to the child's process group
 * when the other end closes, as it does however the parent dies. */
static void arm_kill_pipe(const int *kill_pipe)
{
    for (size_t i = 0; i < 2; i++) {
        fcntl(kill_pipe[i], F_SETOWN, -getpid());
        fcntl(kill_pipe[i], F_SETSIG, SIGKILL);
        fcntl(kill_pipe[i], F_SETFL, O_ASYNC);
    }
}

static void close_kill_pipe(void *ends)
{
    const int *kill_pipe = ends;
    fcntl(kill_pipe[0], F_SETFL, 0);
    fcntl(kill_pipe[1], F_SETFL, 0);
    close(kill_pipe[0]);
    close(kill_pipe[1]);
}

static const int *make_kill_pipe(arena *a)
{
    int *kill_pipe = arena_alloc(a, 2, sizeof *kill_pipe);
    if (pipe2(kill_pipe, O_CLOEXEC) != 0) {
        return NULL;
    }
    arena_defer(a, close_kill_pipe, kill_pipe);
    return kill_pipe;
}

/* Returns only when it fails, with errno set. */
static void execute(const process_spec *spec, const int streams[3])
{
    for (int i = 0; i < 3; i++) {
        if (streams[i] >= 0) {
            dup2(streams[i], i);
        }
    }
    const char *program = path_find_program(arena_new(), spec->argv.items[0], NULL);
    if (spec->clear_env) {
        clearenv();
    }
    EACH(entry, &spec->env) {
        putenv((char *)*entry);
    }
    errno = ENOENT;
    if (program && (!spec->folder || chdir(spec->folder) == 0)) {
        execv(program, (char *const *)spec->argv.items);
    }
}

static _Noreturn void give_up(const process_spec *spec)
{
    dprintf(STDERR_FILENO, "cannot start %s: %s\n", spec->argv.items[0], strerror(errno));
    _exit(NOT_STARTED);
}

static _Noreturn void become(const process_spec *spec, int output, int report, const int *kill_pipe)
{
    setsid();
    if (kill_pipe) {
        arm_kill_pipe(kill_pipe);
    }
    reset_signals();
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nothing >= 0) {
        execute(spec, (const int[]){nothing, output, spec->quiet_errors ? nothing : output});
    }
    int reason = errno;
    if (error_is_transient(reason) && file_put(report, &reason, sizeof reason)) {
        _exit(NOT_STARTED);
    }
    errno = reason;
    give_up(spec);
}

pid_t process_start(const process_spec *spec, int output)
{
    const int *kill_pipe = spec->tied_to ? make_kill_pipe(spec->tied_to) : NULL;
    int report[2];
    if ((spec->tied_to && !kill_pipe) || pipe2(report, O_CLOEXEC) != 0) {
        return -1;
    }
    pid_t child = process_fork(SIGKILL);
    if (child == 0) {
        become(spec, output, report[1], kill_pipe);
    }
    int reason = errno;
    close(report[1]);
    if (child > 0 && TEMP_FAILURE_RETRY(read(report[0], &reason, sizeof reason)) > 0) {
        process_wait(child);
        child = -1;
    }
    close(report[0]);
    errno = reason;
    return child;
}

pid_t process_fork(int signal)
{
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0 && signal) {
        prctl(PR_SET_PDEATHSIG, signal);
        if (getppid() != parent) {
            _exit(NOT_STARTED);
        }
    }
    return child;
}

void process_become(const process_spec *spec, const int streams[3])
{
    execute(spec, streams);
    give_up(spec);
}

pid_t process_start_attached(const text_list *argv, int output, int errors)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    pid_t child = -1;
    int failure =
        errors < 0 ? 0 : posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    if (failure == 0 && output >= 0) {
        failure = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    }
    if (failure == 0) {
        failure = posix_spawnp(&child, argv->items[0], &actions, NULL, (char *const *)argv->items,
                               environ);
    }
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    return failure == 0 ? child : -1;
}

bool process_has_ended(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

int process_wait(pid_t child)
{
    int wait_status = 0;
    return TEMP_FAILURE_RETRY(waitpid(child, &wait_status, 0)) == child ? process_code(wait_status)
                                                                        : -1;
}

/* Reads to the end of the pipe. False when the time ran out first. */
static bool drain(arena *a, buffer *out, int from, long timeout_s)
{
    double deadline = process_clock() + (double)timeout_s;
    while (timeout_s == 0 || process_clock() < deadline) {
        struct pollfd waiting = {.fd = from, .events = POLLIN};
        if (poll(&waiting, 1, 1000) <= 0) {
            continue;
        }
        char chunk[65536];
        ssize_t got = TEMP_FAILURE_RETRY(read(from, chunk, sizeof chunk));
        if (got <= 0) {
            return true;
        }
        buffer_add(a, out, chunk, (size_t)got);
    }
    return false;
}

int process_capture(const char **output, arena *a, const process_spec *spec)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        *output = strerror(errno);
        return -1;
    }
    SCOPED_ARENA(while_it_runs);
    process_spec tied = *spec;
    tied.tied_to = while_it_runs;
    pid_t child = (spec->start ? spec->start : process_start)(&tied, ends[1]);
    int reason = child < 0 ? errno : ETIMEDOUT;
    *output = strerror(reason);
    close(ends[1]);
    int code = -1;
    if (child > 0) {
        buffer text = {0};
        bool ended = drain(a, &text, ends[0], spec->timeout_s);
        if (!ended) {
            kill(-child, SIGKILL);
            buffer_print(a, &text, "\n%s gave no answer in %ld s\n", spec->argv.items[0],
                         spec->timeout_s);
        }
        code = process_wait(child);
        code = ended ? code : -1;
        *output = buffer_text(&text);
        if (spec->captured) {
            *spec->captured = text.size;
        }
    }
    close(ends[0]);
    errno = reason;
    return code;
}

int process_code(int wait_status)
{
    return WIFSIGNALED(wait_status) ? STATUS_SIGNAL + WTERMSIG(wait_status)
                                    : WEXITSTATUS(wait_status);
}

const char *process_own_path(arena *a)
{
    const char *path = path_real(a, "/proc/self/exe");
    return path ? path : "cusweep";
}

double process_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double process_children_cpu_s(void)
{
    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);
    return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

const char *process_own_libraries(arena *a)
{
    return path_absolute(a, path_parent(a, process_own_path(a)), "../lib/cusweep");
}
