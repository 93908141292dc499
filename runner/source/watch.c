#include "source/watch.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process.h"

enum {
    TICKS_PER_S = 10
};

/* Shared with the child. */
struct watch {
    atomic_ulong beats;
    atomic_bool ended;
    bool succeeded;
    error err;
};

void watch_beat(watch *w)
{
    w->beats++;
}

static _Noreturn void be_child(watched_work *work, const void *context, watch *w)
{
    /* Away from the terminal nothing can ask a question, and one kill reaches all its children. */
    setsid();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    w->succeeded = work(context, w, &w->err);
    w->ended = true;
    _exit(0);
}

/* Counts ticks, not the clock's time, so that a suspended machine is no stalled server. */
static bool await(pid_t child, watch *w, const sigset_t *signals, long patience_s, error *err)
{
    const struct timespec tick = {.tv_nsec = 1000L * 1000 * 1000 / TICKS_PER_S};
    unsigned long seen = 0;
    for (long idle = 0; idle / TICKS_PER_S < patience_s; idle++) {
        int number = sigtimedwait(signals, NULL, &tick);
        if (number == SIGINT || number == SIGTERM) {
            return error_set(err, STATUS_SIGNAL + number, "stopped by SIG%s",
                             number == SIGINT ? "INT" : "TERM");
        }
        if (process_has_ended(child)) {
            return true;
        }
        idle = w->beats == seen ? idle : -1;
        seen = w->beats;
    }
    error_describe(err, STATUS_NO_ANSWER, "it made no progress for %ld s", patience_s);
    err->system_code = ETIMEDOUT;
    return false;
}

static bool supervise(pid_t child, watch *w, const sigset_t *signals, long patience_s, error *err)
{
    bool exited = await(child, w, signals, patience_s, err);
    int wait_status = 0;
    kill(child, SIGKILL);
    kill(-child, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child, &wait_status, 0));
    if (exited && !w->ended) {
        return error_set(err, STATUS_NO_ANSWER, "its process ended early (%s)",
                         WIFSIGNALED(wait_status) ? strsignal(WTERMSIG(wait_status)) : "exit");
    }
    if (exited && !w->succeeded) {
        *err = w->err;
    }
    return exited && w->succeeded;
}

bool watch_run(watched_work *work, const void *context, long patience_s, error *err)
{
    watch *w = mmap(NULL, sizeof *w, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (w == MAP_FAILED) {
        return error_system(err, "cannot share memory");
    }
    sigset_t signals;
    sigset_t before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, &before);
    pid_t child = process_fork(SIGKILL);
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        be_child(work, context, w);
    }
    bool succeeded = child > 0 ? supervise(child, w, &signals, patience_s, err)
                               : error_system(err, "cannot start a process");
    sigprocmask(SIG_SETMASK, &before, NULL);
    munmap(w, sizeof *w);
    return succeeded;
}
