#include "repro/terminal.h"

#include <errno.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utmp.h>

#include "base/file.h"

enum {

    CHUNK = 4096,
    GRACE_S = 2,
    GLANCE_MS = 100
};

typedef struct {
    pid_t child;
    int inner;   /* its terminal, or -1 */
    int signals; /* those that we watch arrive here */
    int stopped_by;
    double stopped_at;
} session;

bool terminal_is_present(void)
{
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

/* Stops watching `from` at its end. */
static void relay(struct pollfd *from, int to)
{
    char chunk[CHUNK];
    ssize_t got = from->revents ? read(from->fd, chunk, sizeof chunk) : 0;
    if (from->revents && (got <= 0 || !file_put(to, chunk, (size_t)got))) {
        from->fd = -1;
    }
}

static void pass_size(const session *s)
{
    struct winsize size;
    if (s->inner >= 0 && ioctl(STDIN_FILENO, TIOCGWINSZ, &size) == 0) {
        ioctl(s->inner, TIOCSWINSZ, &size);
    }
}

static void take_signal(session *s)
{
    struct signalfd_siginfo info;
    if (read(s->signals, &info, sizeof info) != sizeof info || info.ssi_signo == SIGCHLD) {
        return;
    }
    if (info.ssi_signo == SIGWINCH) {
        pass_size(s);
        return;
    }
    /* An interactive shell ignores the others. */
    kill(s->child, SIGHUP);
    s->stopped_at = s->stopped_by ? s->stopped_at : process_clock();
    s->stopped_by = (int)info.ssi_signo;
}

static int attend(session *s)
{
    struct pollfd watched[] = {{s->signals, POLLIN, 0},
                               {s->inner, POLLIN, 0},
                               {s->inner >= 0 ? STDIN_FILENO : -1, POLLIN, 0}};
    int wait_status = 0;
    while (waitpid(s->child, &wait_status, WNOHANG) == 0) {
        if (s->stopped_by && process_clock() > s->stopped_at + GRACE_S) {
            kill(s->child, SIGKILL);
        }
        if (poll(watched, COUNT_OF(watched), s->stopped_by ? GLANCE_MS : -1) <= 0) {
            continue;
        }
        if (watched[0].revents) {
            take_signal(s);
        }
        relay(&watched[1], STDOUT_FILENO);
        relay(&watched[2], s->inner);
    }
    while (poll(&watched[1], 1, 0) > 0) {
        relay(&watched[1], STDOUT_FILENO);
    }
    return s->stopped_by ? STATUS_SIGNAL + s->stopped_by : process_code(wait_status);
}

static int attend_raw(session *s, const struct termios *usual)
{
    struct termios raw = *usual;
    cfmakeraw(&raw);
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    int code = attend(s);
    tcsetattr(STDIN_FILENO, TCSADRAIN, usual);
    close(s->inner);
    return code;
}

bool terminal_run(int *code, const process_spec *spec, error *err)
{
    static const int numbers[] = {SIGCHLD, SIGWINCH, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    sigset_t watched;
    sigset_t before;
    sigemptyset(&watched);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        sigaddset(&watched, numbers[i]);
    }
    signal(SIGCHLD, SIG_DFL);
    session s = {.inner = -1, .signals = signalfd(-1, &watched, SFD_CLOEXEC)};
    if (s.signals < 0) {
        return error_system(err, "cannot start a shell");
    }
    sigprocmask(SIG_BLOCK, &watched, &before);
    struct termios usual;
    struct winsize size = {0};
    bool live = terminal_is_present() && tcgetattr(STDIN_FILENO, &usual) == 0;
    ioctl(STDIN_FILENO, TIOCGWINSZ, &size);
    int theirs = -1;
    s.child =
        !live || openpty(&s.inner, &theirs, NULL, &usual, &size) == 0 ? process_fork(SIGKILL) : -1;
    if (s.child == 0) {
        process_spec alone = *spec;
        alone.clear_env = true;
        sigprocmask(SIG_SETMASK, &before, NULL);
        if (live) {
            close(s.inner);
            login_tty(theirs);
        }
        process_become(&alone, (const int[]){-1, -1, -1});
    }
    if (theirs >= 0) {
        close(theirs);
    }
    bool started = s.child > 0 || error_system(err, "cannot start a shell");
    if (started) {
        *code = live ? attend_raw(&s, &usual) : attend(&s);
    }
    close(s.signals);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return started;
}
