#include "build/supervise.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/masker.h"
#include "build/abridge.h"
#include "build/descendants.h"
#include "build/keeper.h"

enum {
    SAMPLE_MS = 250,
    AWAITING_MS = 10,
    STILL_RUNNING = -100
};

/* One command while it runs. */
typedef struct {
    pid_t keeper;
    int start_failure; /* errno, where there is no keeper */
    int output, signals;
    masker *filter; /* the output's way to the log */
    desk *desk;
} running;

static void write_log(void *context, const char *data, size_t size)
{
    supervisor *s = context;
    for (const char *at = data; (at = memchr(at, '\n', size - (size_t)(at - data))); at++) {
        s->lines++;
    }
    s->line_open = data[size - 1] != '\n';
    if (!s->log_failure && !file_put(s->log, data, size)) {
        s->log_failure = errno;
    }
}

void supervise_say(supervisor *s, const char *text)
{
    SCOPED_ARENA(a);
    const char *masked = masker_text(a, &s->secrets, text);
    const char *line = text_format(a, "%scusweep: %s\n", s->line_open ? "\n" : "",
                                   text_replace(a, masked, "\n", "\ncusweep:   "));
    write_log(s, line, strlen(line));
}

static void abridge(void *context, const char *data, size_t size)
{
    abridger_add(context, data, size);
}

/* Returns what read does. */
static ssize_t copy_output(const running *r)
{
    char chunk[65536];
    ssize_t got = read(r->output, chunk, sizeof chunk);
    if (got > 0) {
        masker_add(r->filter, chunk, (size_t)got);
    }
    return got;
}

static int take_signal(int signals, pid_t child)
{
    struct signalfd_siginfo info;
    if (read(signals, &info, sizeof info) == sizeof info && info.ssi_signo != SIGCHLD) {
        return SUPERVISE_STOPPED;
    }
    int wait_status = 0;
    for (pid_t ended; (ended = waitpid(-1, &wait_status, WNOHANG)) > 0;) {
        if (ended == child) {
            return process_code(wait_status);
        }
    }
    return STILL_RUNNING;
}

static void sample_memory(supervisor *s)
{
    long held = descendants_memory_kb();
    s->peak_kb = held > s->peak_kb ? held : s->peak_kb;
}

/* The command has ended when its own process has, even if a daemon still holds the pipe. */
static int watch(supervisor *s, const running *r)
{
    struct pollfd sources[] = {{.fd = r->output, .events = POLLIN},
                               {.fd = r->signals, .events = POLLIN},
                               {.fd = desk_descriptor(r->desk), .events = POLLIN}};
    double sampled = process_clock();
    double strained = sampled;
    bool queued = false;
    int code = STILL_RUNNING;
    while (code == STILL_RUNNING) {
        bool starved = desk_starved(r->desk);
        double before = process_clock();
        int pause_ms = s->awaited ? AWAITING_MS : queued ? SLOTS_RETRY_MS : SAMPLE_MS;
        poll(sources, COUNT_OF(sources), strain_pause_ms(&s->strain, pause_ms));
        s->awaited = s->awaited && descendants_hold(s->awaited) ? NULL : s->awaited;
        if (sources[0].revents && copy_output(r) == 0) {
            sources[0].fd = -1;
        }
        if (sources[1].revents) {
            code = take_signal(r->signals, r->keeper);
        }
        if (sources[2].revents || queued) {
            queued = desk_serve(r->desk);
        }
        double now = process_clock();
        s->starved_s += starved ? now - before : 0;
        if (now - strained >= strain_pause_ms(&s->strain, SAMPLE_MS) / 1000.0) {
            strain_sample(&s->strain, s->workspace);
            strained = now;
        }
        if (code == STILL_RUNNING && now - sampled >= SAMPLE_MS / 1000.0) {
            sample_memory(s);
            sampled = now;
            code = now > s->deadline + s->starved_s ? SUPERVISE_TIMED_OUT : code;
        }
    }
    return code;
}

static int attend(supervisor *s, running *r, const process_spec *command, int written_end)
{
    SCOPED_ARENA(a);
    abridger *shortener = abridger_new(a, (sink){write_log, s});
    r->filter = masker_new(a, &s->secrets, (sink){abridge, shortener});
    r->desk = desk_open(a, &s->slots, s->workspace);
    strain_sample(&s->strain, s->workspace);
    r->keeper = keeper_start_watched(command, written_end, s->accesses);
    r->start_failure = errno;
    close(written_end);
    if (r->keeper < 0) {
        return SUPERVISE_NOT_STARTED;
    }
    fcntl(r->output, F_SETFL, O_NONBLOCK);
    int code = watch(s, r);
    descendants_end();
    strain_sample(&s->strain, s->workspace);
    while (copy_output(r) > 0) {
    }
    masker_end(r->filter);
    abridger_end(shortener);
    return code;
}

int supervise_run(supervisor *s, const process_spec *command)
{
    sigset_t watched;
    sigset_t before;
    sigemptyset(&watched);
    static const int numbers[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        sigaddset(&watched, numbers[i]);
    }
    /* Orphans come to this process, so none can slip away by forking twice. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigprocmask(SIG_BLOCK, &watched, &before);

    /* A pipe and not the log itself, which `> /dev/stdout` would truncate. */
    int ends[2] = {-1, -1};
    running r = {.signals = signalfd(-1, &watched, SFD_CLOEXEC)};
    bool ready = r.signals >= 0 && pipe2(ends, O_CLOEXEC) == 0;
    r.start_failure = errno;
    r.output = ends[0];
    int code = ready ? attend(s, &r, command, ends[1]) : SUPERVISE_NOT_STARTED;
    close(r.output);
    close(r.signals);
    sigprocmask(SIG_SETMASK, &before, NULL);
    errno = r.start_failure;
    return code;
}
