#include "build/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "build/descendants.h"
#include "build/watch.h"

/* A descriptor that the user's shell left open would lead out of the sandbox. */
static void close_inherited(int output, int report)
{
    SCOPED_ARENA(a);
    text_list open_now = folder_list(a, "/proc/self/fd");
    for (size_t i = 0; i < open_now.count; i++) {
        int descriptor = (int)strtol(open_now.items[i], NULL, 10);
        if (descriptor > STDERR_FILENO && descriptor != output && descriptor != report) {
            close(descriptor);
        }
    }
}

static int await(pid_t command, const sigset_t *signals, accesses *seen)
{
    int number = 0;
    while (sigwait(signals, &number) == 0 && number == SIGCHLD) {
        int wait_status = 0;
        for (pid_t ended; (ended = waitpid(-1, &wait_status, WNOHANG)) > 0;) {
            if (!WIFSTOPPED(wait_status) && ended == command) {
                return process_code(wait_status);
            }
            if (WIFSTOPPED(wait_status) && !watch_resume(seen, ended, wait_status)) {
                accesses_set_state(seen, WATCH_ABORTED);
                return STATUS_NO_ANSWER;
            }
        }
    }
    return STATUS_SIGNAL + SIGKILL;
}

/* Ends this process unless `child` has started. */
static void report_start(pid_t child, int output, int report)
{
    int reason = errno;
    if (child < 0) {
        file_put(report, &reason, sizeof reason);
        _exit(STATUS_NO_ANSWER);
    }
    close(report);
    close(output);
}

/* The filter cannot be taken off again, and fails every path once the keeper is gone. So a process
 * of its own takes it on, after the keeper has said whether it traces that one. */
static pid_t start_watched(const process_spec *command, int output, int report,
                           const sigset_t *signals, accesses *seen)
{
    int word[2];
    pid_t child = pipe2(word, O_CLOEXEC) == 0 ? process_fork(0) : -1;
    bool traced = false;
    if (child == 0) {
        prctl(PR_SET_NAME, "build-step");
        close(word[1]);
        if (TEMP_FAILURE_RETRY(read(word[0], &traced, sizeof traced)) != sizeof traced) {
            _exit(STATUS_NO_ANSWER);
        }
        if (!traced || !watch_begin()) {
            accesses_set_state(seen, WATCH_PARTIAL);
        }
        pid_t step = process_start(command, output);
        report_start(step, output, report);
        _exit(await(step, signals, NULL));
    }
    if (child < 0) {
        return -1;
    }
    traced = watch_attach(child);
    return file_put(word[1], &traced, sizeof traced) ? child : -1;
}

static _Noreturn void keep(const process_spec *command, int output, int report, pid_t supervisor,
                           accesses *seen)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    /* It must outlive a kill of the supervisor's process group, or of every "cusweep". */
    prctl(PR_SET_NAME, "build-keeper");
    setsid();
    close_inherited(output, report);
    pid_t child = getppid() != supervisor ? -1
                  : seen                  ? start_watched(command, output, report, &signals, seen)
                                          : process_start(command, output);
    report_start(child, output, report);
    int code = await(child, &signals, seen);
    descendants_end();
    _exit(code);
}

pid_t keeper_start(const process_spec *command, int output)
{
    return keeper_start_watched(command, output, NULL);
}

pid_t keeper_start_watched(const process_spec *command, int output, accesses *seen)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0) {
        return -1;
    }
    pid_t supervisor = getpid();
    pid_t keeper = process_fork(0);
    if (keeper == 0) {
        keep(command, output, report[1], supervisor, seen);
    }
    int reason = errno;
    close(report[1]);
    if (keeper > 0 && TEMP_FAILURE_RETRY(read(report[0], &reason, sizeof reason)) > 0) {
        waitpid(keeper, NULL, 0);
        keeper = -1;
    }
    close(report[0]);
    errno = reason;
    return keeper;
}
