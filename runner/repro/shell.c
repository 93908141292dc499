/* A shell in a build's workspace. */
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
#include <time.h>
#include <unistd.h>
#include <utmp.h>

#include "base/file.h"
#include "container/engine.h"
#include "job/contained.h"
#include "job/fetched.h"
#include "repro/repro.h"
#include "repro/steps.h"
#include "sandbox/bubblewrap.h"
#include "sandbox/secrets.h"

/* Runs a program that the user talks to. */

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

/* Whether terminal_run will give the program a terminal. */
static bool terminal_is_present(void)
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

/* Runs it with exactly the variables of `spec`, and gives its code as process_code does. Where we
 * have a terminal it gets another one, so that it has job control and yet cannot type into ours. A
 * signal that would end us ends it instead. */
static bool terminal_run(int *code, const process_spec *spec, error *err)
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

static bool add_build_command(const workspace *w, error *err)
{
    const char *steps = steps_text(w, err);
    const char *text = steps ? text_format(w->a, "#!/bin/sh\nset -e\n%s", steps) : NULL;
    const char *path = workspace_outside(w, WORK_KIT "/bin/" REPRO_BUILD_COMMAND);
    return text && file_write(path, text, strlen(text), err) &&
           (chmod(path, 0755) == 0 || error_system(err, "cannot make %s", path));
}

static process_spec describe_shell(const workspace *w)
{
    arena *a = w->a;
    process_spec spec = {.env = workspace_environment(w, false),
                         .folder = workspace_outside(w, w->project)};
    text_list secrets = secrets_environment(a, &w->order->build);
    text_list_extend(a, &spec.env, &secrets);
    bool live = terminal_is_present();
    if (live) {
        const char *term = getenv("TERM");
        text_list_add_all(a, &spec.env, text_format(a, "PS1=(%s) \\W \\$ ", w->order->cell),
                          term ? text_format(a, "TERM=%s", term) : NULL, NULL);
    }
    text_list sandbox = w->order->sandbox ? sandbox_command(w) : (text_list){0};
    for (size_t i = 0; i < sandbox.count; i++) {
        /* It has a session and a terminal of its own already, and needs them for Ctrl-C. */
        if (!live || !text_equal(sandbox.items[i], "--new-session")) {
            text_list_add(a, &spec.argv, sandbox.items[i]);
        }
    }
    /* Not the user's own shell: its start-up files would undo the variables. */
    text_list_add_all(a, &spec.argv, "/bin/sh", "-c",
                      "command -v bash >/dev/null && exec bash --norc; PS1='$ ' exec sh", NULL);
    return spec;
}

/* As a container's first process, a shell may ignore the signal that ends the engine. */
static bool run_contained(int *code, process_spec spec, const workspace *w, error *err)
{
    if (!contained_shell(&spec, w, terminal_is_present(), err)) {
        return false;
    }
    const text_list words = spec.argv;
    const char *name = text_format(w->a, "cusweep-%ld-%lx", (long)getpid(), (long)time(NULL));
    spec.argv = (text_list){0};
    text_list_add_all(w->a, &spec.argv, words.items[0], words.items[1], "--name", name, NULL);
    text_list_extend(w->a, &spec.argv, &(text_list){words.items + 2, words.count - 2});
    bool ran = terminal_run(code, &spec, err);
    if (ran && *code > STATUS_SIGNAL) {
        engine_remove(words.items[0], name);
    }
    return ran;
}

bool repro_shell(int *code, const repro_case *c, const char *folder, error *err)
{
    SCOPED_ARENA(a);
    build_order order = c->order;
    workspace w = workspace_at(a, &order, folder);
    bool contained = w.tools.cuda.image;
    result why;
    if (!workspace_fill(&w, err)) {
        const error first = *err;
        bool checked_out = path_exists(workspace_outside(&w, WORK_KIT));
        return !checked_out && first.system_code != ENOSPC &&
               error_set(err, first.status,
                         "%s; name the matrix file after the cell to fetch it again", first.text);
    }
    if (contained && !contained_furnish(&why, &w)) {
        return error_set(err, STATUS_NO_ANSWER, "%s", why.evidence);
    }
    /* Where the downloads are gone, the steps fetch them, which takes --no-sandbox. */
    if (order.build.fetch && fetched_is_kept(&order)) {
        if (!fetched_restore(&w, err) || !workspace_reclaim(&w, err)) {
            return false;
        }
        order.build.fetch = NULL;
    }
    process_spec spec = describe_shell(&w);
    return add_build_command(&w, err) &&
           (contained ? run_contained(code, spec, &w, err) : terminal_run(code, &spec, err));
}
