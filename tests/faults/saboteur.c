/* Runs a command, and makes one thing go wrong at a chosen system call of it or its descendants.
 *
 *   saboteur -o TRACE -m PATTERN [-n N] [-e ERRNO [-p]] [-s SIGNAL [-c] [-d MICROSECONDS]]
 * COMMAND...
 *
 * The calls whose line (see watch.h) matches PATTERN are counted and written to TRACE. The Nth
 * fails with ERRNO, and with -p so do all later ones. Or SIGNAL is sent just before it, or -d after
 * it: to the command or, with -c, to the caller.
 *
 * Once the command has its signal, every tool hangs at its next call, and cannot even exit. So the
 * tree can only end by being killed, however short the build. What does not end is traced as a
 * survivor. The exit code is the command's, as a shell gives it. */
#include <errno.h>
#include <fnmatch.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "watch.h"

enum {
    CANNOT_WATCH = 125,
    PATIENCE_S = 60 /* it only tells "never" from "soon", so it is far above any load's delay */
};

typedef struct {
    FILE *trace;
    const char *pattern;
    long nth, delay_us;
    int failure, signal;
    bool persistent, to_caller;

    watch tree;
    long seen;
    bool tools_hang;
    double signal_at, give_up_at; /* 0: not set */
    int code;
} saboteur;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool read_options(saboteur *s, int argc, char **argv)
{
    for (int letter; (letter = getopt(argc, argv, "+o:m:n:e:ps:cd:")) != -1;) {
        long number = optarg ? strtol(optarg, NULL, 10) : 0;
        s->trace = letter == 'o' && optarg && !s->trace ? fopen(optarg, "we") : s->trace;
        s->pattern = letter == 'm' ? optarg : s->pattern;
        s->nth = letter == 'n' ? number : s->nth;
        s->failure = letter == 'e' ? (int)number : s->failure;
        s->signal = letter == 's' ? (int)number : s->signal;
        s->delay_us = letter == 'd' ? number : s->delay_us;
        s->persistent |= letter == 'p';
        s->to_caller |= letter == 'c';
    }
    return s->trace && s->pattern && optind < argc;
}

static void signal_command(saboteur *s)
{
    kill(s->tree.command, s->signal);
    s->tools_hang = true;
    s->signal_at = 0;
    s->give_up_at = now() + PATIENCE_S;
}

/* Returns the errno that the call is to fail with, or 0. */
static int strike(saboteur *s, const held_call *call)
{
    if (s->signal && s->to_caller) {
        kill(call->caller, s->signal);
    } else if (s->signal && s->delay_us > 0) {
        s->signal_at = now() + (double)s->delay_us / 1e6;
    } else if (s->signal) {
        signal_command(s);
    }
    return s->failure;
}

static void take_call(saboteur *s)
{
    held_call call;
    if (!watch_next(&call, &s->tree)) {
        return;
    }
    int failure = 0;
    if (*call.line && fnmatch(s->pattern, call.line, FNM_EXTMATCH) == 0) {
        bool struck = ++s->seen == s->nth || (s->persistent && s->seen > s->nth);
        fprintf(s->trace, "%s %s\n", struck ? "struck" : "passed", call.line);
        failure = struck ? strike(s, &call) : 0;
    }
    if (!call.by_tool || !s->tools_hang) {
        watch_answer(&s->tree, &call, failure);
    }
}

/* False when no descendant is left. */
static bool reap(saboteur *s)
{
    int wait_status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(-1, &wait_status, WNOHANG)) > 0) {
        if (ended == s->tree.command) {
            s->code =
                WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
            s->signal_at = 0;
            s->give_up_at = now() + PATIENCE_S;
        }
    }
    return ended == 0;
}

/* Their own children come to this process next, as it adopts orphans. */
static void end_survivors(const saboteur *s)
{
    char ids[4096] = "";
    FILE *children = fopen("/proc/thread-self/children", "re");
    char *at = children ? fgets(ids, sizeof ids, children) : NULL;
    for (long id; at && (id = strtol(at, &at, 10)) > 0;) {
        char link[64];
        char program[PATH_MAX] = "";
        snprintf(link, sizeof link, "/proc/%ld/exe", id);
        if (readlink(link, program, sizeof program - 1) > 0) {
            fprintf(s->trace, "survivor %s\n", program);
        }
        kill((pid_t)id, SIGKILL);
    }
    if (children) {
        fclose(children);
    }
}

static void serve(saboteur *s)
{
    sigset_t ends;
    sigemptyset(&ends);
    sigaddset(&ends, SIGCHLD);
    sigprocmask(SIG_BLOCK, &ends, NULL);
    struct pollfd sources[] = {{.fd = s->tree.listener, .events = POLLIN},
                               {.fd = signalfd(-1, &ends, SFD_CLOEXEC), .events = POLLIN}};
    while (reap(s)) {
        struct timespec pause = {.tv_nsec = s->signal_at > 0 ? 50000 : 200000000};
        ppoll(sources, 2, &pause, NULL);
        if (sources[0].revents & POLLIN) {
            take_call(s);
        }
        struct signalfd_siginfo info;
        if (sources[1].revents && read(sources[1].fd, &info, sizeof info) < 0) {
            return;
        }
        if (s->signal_at > 0 && now() >= s->signal_at) {
            signal_command(s);
        }
        if (s->give_up_at > 0 && now() >= s->give_up_at) {
            end_survivors(s);
        }
    }
}

int main(int argc, char **argv)
{
    saboteur s = {0};
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (!read_options(&s, argc, argv)) {
        fputs("saboteur: see the top of saboteur.c for its options\n", stderr);
        s.code = 2;
    } else if (!watch_start(&s.tree, argv + optind)) {
        fprintf(stderr, "saboteur: cannot watch %s: %s\n", argv[optind], strerror(errno));
        s.code = CANNOT_WATCH;
    } else {
        serve(&s);
    }
    if (s.trace) {
        fclose(s.trace);
    }
    return s.code;
}
