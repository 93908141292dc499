#include "job/supervise.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/machine.h"
#include "base/masker.h"
#include "job/abridge.h"
#include "job/stops.h"
#include "shim/slots.h"

/* All the processes below this one, whatever session or namespace they moved to. */

typedef struct {
    pid_t id, parent;
    long pages, ticks;
} process;

typedef struct {
    process *items;
    size_t count;
} process_list;

/* Positions in /proc/PID/stat, counted from the state. The name before it may hold anything. */
enum {
    STAT_PARENT = 1,
    STAT_TIMES = 11, /* its own, and its children's, each in the program and in the kernel */
    STAT_PAGES = 21
};

static long stat_field(const char *fields, int position)
{
    for (int i = 0; fields && i <= position; i++) {
        fields = strchr(fields + 1, ' ');
    }
    return fields ? strtol(fields, NULL, 10) : 0;
}

static process_list read_processes(arena *a, const text_list *ids)
{
    process_list all = {0};
    for (size_t i = 0; i < ids->count; i++) {
        error gone;
        const char *id = ids->items[i];
        const char *line = isdigit((unsigned char)id[0])
                               ? file_read(a, NULL, text_format(a, "/proc/%s/stat", id), &gone)
                               : NULL;
        const char *fields = line ? strrchr(line, ')') : NULL;
        long ticks = 0;
        for (int time = 0; fields && time < 4; time++) {
            ticks += stat_field(fields, STAT_TIMES + time);
        }
        if (fields) {
            LIST_ADD(a, &all,
                     (process){(pid_t)strtol(id, NULL, 10), (pid_t)stat_field(fields, STAT_PARENT),
                               stat_field(fields, STAT_PAGES), ticks});
        }
    }
    return all;
}

static process_list listed_children(arena *a, pid_t parent)
{
    const char *folder = text_format(a, "/proc/%d/task", parent);
    text_list threads = folder_list(a, folder);
    text_list ids = {0};
    for (size_t i = 0; i < threads.count; i++) {
        error gone;
        const char *line =
            file_read(a, NULL, text_format(a, "%s/%s/children", folder, threads.items[i]), &gone);
        text_list more = text_split(a, line ? line : "", " ");
        text_list_extend(a, &ids, &more);
    }
    return read_processes(a, &ids);
}

static process_list descendants(arena *a)
{
    /* Reading every process is costly on a busy machine, but some kernels list no children. */
    bool listed = path_exists("/proc/thread-self/children");
    text_list everyone = listed ? (text_list){0} : folder_list(a, "/proc");
    process_list all = read_processes(a, &everyone);
    process_list found = {0};
    for (size_t next = 0; next <= found.count && (listed || found.count < all.count); next++) {
        pid_t parent = next == 0 ? getpid() : found.items[next - 1].id;
        process_list candidates = listed ? listed_children(a, parent) : all;
        for (size_t i = 0; i < candidates.count; i++) {
            if (candidates.items[i].parent == parent) {
                LIST_ADD(a, &found, candidates.items[i]);
            }
        }
    }
    return found;
}

long descendants_memory_kb(void)
{
    SCOPED_ARENA(a);
    process_list found = descendants(a);
    long pages = 0;
    for (size_t i = 0; i < found.count; i++) {
        pages += found.items[i].pages;
    }
    return pages * (sysconf(_SC_PAGESIZE) / 1024);
}

/* A process's figures take in those of the children that it has waited for. */
long descendants_written_kb(long block_kb)
{
    SCOPED_ARENA(a);
    process_list found = descendants(a);
    long written = 0;
    for (size_t i = 0; i <= found.count; i++) {
        const char *path = text_format(a, "/proc/%d/io", i == 0 ? getpid() : found.items[i - 1].id);
        written +=
            machine_number(path, "wchar:") / 1024 + machine_number(path, "syscw:") * block_kb;
    }
    return written;
}

static double descendants_cpu_s(void)
{
    SCOPED_ARENA(a);
    process_list found = descendants(a);
    long ticks = 0;
    EACH(one, &found) {
        ticks += one->ticks;
    }
    return (double)ticks / (double)sysconf(_SC_CLK_TCK);
}

/* Whether one of them has this file open. */
static bool descendants_hold(const char *path)
{
    SCOPED_ARENA(a);
    process_list found = descendants(a);
    for (size_t i = 0; i < found.count; i++) {
        const char *folder = text_format(a, "/proc/%d/fd", found.items[i].id);
        text_list descriptors = folder_list(a, folder);
        for (size_t j = 0; j < descriptors.count; j++) {
            if (text_equal(path_link(a, path_join(a, folder, descriptors.items[j])), path)) {
                return true;
            }
        }
    }
    return false;
}

void descendants_end(void)
{
    for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0 || errno == EINTR;) {
        if (ended != 0) {
            continue;
        }
        SCOPED_ARENA(a);
        process_list found = descendants(a);
        for (size_t i = 0; i < found.count; i++) {
            kill(found.items[i].id, SIGKILL);
        }
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    }
}

/* A process between the supervisor and a step. SIGKILL leaves the supervisor no time to end what
 * the step started, so the reaper does; and the supervisor does it for a reaper that is killed. */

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

enum {
    GOES_ON = -1
};

static int abort_watch(accesses *seen)
{
    accesses_set_state(seen, WATCH_ABORTED);
    return STATUS_NO_ANSWER;
}

static int see_to_children(pid_t command, accesses *seen)
{
    int wait_status = 0;
    for (pid_t ended; (ended = waitpid(-1, &wait_status, WNOHANG)) > 0;) {
        if (!WIFSTOPPED(wait_status) && ended == command) {
            return process_code(wait_status);
        }
        if (WIFSTOPPED(wait_status) && !stops_resume(seen, ended, wait_status)) {
            return abort_watch(seen);
        }
    }
    return GOES_ON;
}

/* `signals` is a signalfd, and `listener` as in job/stops.h. */
static int await(pid_t command, int signals, accesses *seen, int listener)
{
    struct pollfd watched[] = {{signals, POLLIN, 0}, {listener, POLLIN, 0}};
    int code = GOES_ON;
    while (code == GOES_ON) {
        struct signalfd_siginfo got;
        if (poll(watched, COUNT_OF(watched), -1) <= 0) {
            continue;
        }
        if (watched[1].revents & POLLIN) {
            code = stops_answer(seen, listener) ? GOES_ON : abort_watch(seen);
        } else if (watched[1].revents) {
            watched[1].fd = -1;
        }
        if (code == GOES_ON && watched[0].revents && read(signals, &got, sizeof got) > 0) {
            code =
                got.ssi_signo == SIGCHLD ? see_to_children(command, seen) : STATUS_SIGNAL + SIGKILL;
        }
    }
    return code;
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

/* The filter cannot be taken off again, and fails every path once the reaper is gone. So a process
 * of its own takes it on, after the reaper has said whether it traces that one. */
static pid_t start_watched(int *listener, const process_spec *command, int output, int report,
                           accesses *seen)
{
    int word[2];
    pid_t child =
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, word) == 0 ? process_fork(0) : -1;
    bool traced = false;
    if (child == 0) {
        prctl(PR_SET_NAME, "build-step");
        close(word[1]);
        if (TEMP_FAILURE_RETRY(read(word[0], &traced, sizeof traced)) != sizeof traced) {
            _exit(STATUS_NO_ANSWER);
        }
        if (!traced || !stops_begin(word[0])) {
            accesses_set_state(seen, WATCH_PARTIAL);
        }
        close(word[0]);
        pid_t step = process_start(command, output);
        report_start(step, output, report);
        _exit(process_wait(step));
    }
    if (child < 0) {
        return -1;
    }
    close(word[0]);
    traced = stops_attach(child);
    return file_put(word[1], &traced, sizeof traced) && stops_take_listener(listener, word[1])
               ? child
               : -1;
}

static _Noreturn void keep(const process_spec *command, int output, int report, pid_t parent,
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
    prctl(PR_SET_NAME, "build-reaper");
    setsid();
    close_inherited(output, report);
    int heard = signalfd(-1, &signals, SFD_CLOEXEC);
    int listener = -1;
    pid_t child = getppid() != parent || heard < 0 ? -1
                  : seen ? start_watched(&listener, command, output, report, seen)
                         : process_start(command, output);
    report_start(child, output, report);
    int code = await(child, heard, seen, listener);
    descendants_end();
    _exit(code);
}

/* The same, but the reaper also notes in `seen`, unless that is NULL, the paths that they use. */
static pid_t reaper_start_traced(const process_spec *command, int output, accesses *seen)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0) {
        return -1;
    }
    pid_t parent = getpid();
    pid_t reaper = process_fork(0);
    if (reaper == 0) {
        keep(command, output, report[1], parent, seen);
    }
    int reason = errno;
    close(report[1]);
    if (reaper > 0 && TEMP_FAILURE_RETRY(read(report[0], &reason, sizeof reason)) > 0) {
        waitpid(reaper, NULL, 0);
        reaper = -1;
    }
    close(report[0]);
    errno = reason;
    return reaper;
}

pid_t reaper_start(const process_spec *command, int output)
{
    return reaper_start_traced(command, output, NULL);
}

enum {
    SAMPLE_MS = 250,
    AWAITING_MS = 10,
    STILL_RUNNING = -100
};

/* One command while it runs. */
typedef struct {
    pid_t reaper;
    int start_failure; /* errno, where there is no reaper */
    int output, signals;
    masker *filter; /* the output's way to the log */
    slot_server *slot_server;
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
                               {.fd = slot_server_descriptor(r->slot_server), .events = POLLIN}};
    double sampled = process_clock();
    double strained = sampled;
    bool queued = false;
    int code = STILL_RUNNING;
    while (code == STILL_RUNNING) {
        bool starved = slot_server_starved(r->slot_server);
        double before = process_clock();
        int pause_ms = s->awaited ? AWAITING_MS : queued ? SLOTS_RETRY_MS : SAMPLE_MS;
        poll(sources, COUNT_OF(sources), shortage_pause_ms(&s->shortage, pause_ms));
        s->awaited = s->awaited && descendants_hold(s->awaited) ? NULL : s->awaited;
        if (sources[0].revents && copy_output(r) == 0) {
            sources[0].fd = -1;
        }
        if (sources[1].revents) {
            code = take_signal(r->signals, r->reaper);
        }
        if (sources[2].revents || queued) {
            queued = slot_server_serve(r->slot_server);
        }
        double now = process_clock();
        s->starved_s += starved ? now - before : 0;
        if (now - strained >= shortage_pause_ms(&s->shortage, SAMPLE_MS) / 1000.0) {
            shortage_sample(&s->shortage, s->workspace);
            strained = now;
        }
        if (code == STILL_RUNNING && now - sampled >= SAMPLE_MS / 1000.0) {
            sample_memory(s);
            sampled = now;
            code = now > s->deadline + s->starved_s                     ? SUPERVISE_TIMED_OUT
                   : s->has_had_enough && s->has_had_enough(s->context) ? SUPERVISE_CUT_SHORT
                                                                        : code;
        }
    }
    return code;
}

static int attend(supervisor *s, running *r, const process_spec *command, int written_end)
{
    SCOPED_ARENA(a);
    abridger *shortener = abridger_new(a, (sink){write_log, s});
    r->filter = masker_new(a, &s->secrets, (sink){abridge, shortener});
    r->slot_server = slot_server_open(a, &s->slots, s->workspace);
    shortage_sample(&s->shortage, s->workspace);
    r->reaper = reaper_start_traced(command, written_end, s->accesses);
    r->start_failure = errno;
    close(written_end);
    if (r->reaper < 0) {
        return SUPERVISE_NOT_STARTED;
    }
    fcntl(r->output, F_SETFL, O_NONBLOCK);
    int code = watch(s, r);
    /* The end of a sandbox's first process takes the others with it, unaccounted. */
    double used = code < 0 ? process_children_cpu_s() + descendants_cpu_s() : 0;
    descendants_end();
    s->unreaped_cpu_s += used > process_children_cpu_s() ? used - process_children_cpu_s() : 0;
    shortage_sample(&s->shortage, s->workspace);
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
