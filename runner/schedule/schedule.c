#include "schedule/schedule.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "base/file.h"

/* Keeps the promise that a signal stops a sweep within two seconds, whatever its loop is waiting
 * for: a locked database, a folder of a million files, a terminal that takes no output. */

enum {
    GUARD_SIGNALS = 3,
    GUARD_GRACE_MS = 1500, /* for a job to end its processes before it is killed */
    GUARD_LIMIT_MS = 1800
};

_Static_assert(GUARD_GRACE_MS < GUARD_LIMIT_MS && GUARD_LIMIT_MS < 2000,
               "jobs are ended in order first, and the process within two seconds");

/* It has a loop and a thread of its own, which nothing that the sweep does can hold up. */
struct guard {
    uv_loop_t loop;
    uv_thread_t thread;
    uv_signal_t signals[GUARD_SIGNALS];
    uv_timer_t limit;
    uv_async_t end;
    const char *farewell;
    int signal;
};

static bool is_ignored(int number)
{
    struct sigaction now;
    return sigaction(number, NULL, &now) == 0 && now.sa_handler == SIG_IGN;
}

/* Has a loop listen for the signals that stop a sweep, with GUARD_SIGNALS handles. */
static void guard_listen(uv_signal_t *handles, uv_loop_t *loop, uv_signal_cb heard)
{
    static const int numbers[GUARD_SIGNALS] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < GUARD_SIGNALS; i++) {
        uv_signal_init(loop, &handles[i]);
        /* nohup must keep working. */
        if (numbers[i] != SIGHUP || !is_ignored(SIGHUP)) {
            uv_signal_start(&handles[i], heard, numbers[i]);
        }
    }
}

static void on_limit(uv_timer_t *timer)
{
    const guard *g = timer->loop->data;
    struct pollfd output = {.fd = STDERR_FILENO, .events = POLLOUT};
    if (poll(&output, 1, 0) > 0) {
        file_put(STDERR_FILENO, g->farewell, strlen(g->farewell));
    }
    _exit(STATUS_SIGNAL + g->signal);
}

static void on_guard_signal(uv_signal_t *handle, int number)
{
    guard *g = handle->loop->data;
    if (!g->signal) {
        g->signal = number;
        uv_timer_start(&g->limit, on_limit, GUARD_LIMIT_MS, 0);
    }
}

static void close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    uv_close(handle, NULL);
}

static void on_end(uv_async_t *end)
{
    uv_walk(end->loop, close_handle, NULL);
}

static void keep_watch(void *g)
{
    uv_run(&((guard *)g)->loop, UV_RUN_DEFAULT);
    uv_loop_close(&((guard *)g)->loop);
}

guard *guard_begin(arena *a, const char *farewell)
{
    guard *g = arena_alloc(a, 1, sizeof *g);
    if (uv_loop_init(&g->loop) != 0) {
        return NULL;
    }
    g->loop.data = g;
    g->farewell = text_format(a, "cusweep: %s\n", farewell);
    uv_timer_init(&g->loop, &g->limit);
    guard_listen(g->signals, &g->loop, on_guard_signal);
    if (uv_async_init(&g->loop, &g->end, on_end) == 0 &&
        uv_thread_create(&g->thread, keep_watch, g) == 0) {
        return g;
    }
    uv_walk(&g->loop, close_handle, NULL);
    keep_watch(g);
    return NULL;
}

int guard_end(guard *g)
{
    if (!g) {
        return 0;
    }
    uv_async_send(&g->end);
    uv_thread_join(&g->thread);
    return g->signal;
}

enum {
    PROVIDER_SLOTS = 8,
    TICK_MS = 200,
    IDLE_TICKS = 4 /* a slot is often free for a moment */
};

typedef struct running running;

typedef struct {
    const schedule *s;
    uv_loop_t loop;
    uv_timer_t ticker, grace;
    uv_signal_t signals[GUARD_SIGNALS];
    running *jobs;
    size_t busy[TASK_KINDS];
    size_t ahead; /* of the jobs */
    int idle_ticks;
    size_t taken; /* of the tasks that come without a plan */
    bool stopping, closing;
    int signal;
} scheduler;

struct running {
    job job; /* first, so that a job leads back here */
    scheduler *owner;
    task *work;
    running *next;
    bool led; /* a job has been sent ahead of it */
};

static void stop_jobs(const scheduler *d, bool now)
{
    for (running *r = d->jobs; r; r = r->next) {
        d->s->executor.stop(d->s->executor.context, &r->job, now);
    }
}

static void on_grace_over(uv_timer_t *timer)
{
    stop_jobs(timer->loop->data, true);
}

static void begin_stopping(scheduler *d)
{
    if (!d->stopping) {
        d->stopping = true;
        stop_jobs(d, false);
        uv_timer_start(&d->grace, on_grace_over, GUARD_GRACE_MS, 0);
    }
}

static void on_signal(uv_signal_t *handle, int number)
{
    scheduler *d = handle->loop->data;
    d->signal = d->signal ? d->signal : number;
    begin_stopping(d);
}

static void settle(running *r, const json_t *reply)
{
    scheduler *d = r->owner;
    if (!d->stopping && !r->job.ahead && !d->s->finish(d->s->context, r->work, reply)) {
        begin_stopping(d);
    }
    arena_free(r->job.a);
}

static void fill(scheduler *d);

static void on_done(job *finished, const json_t *reply)
{
    running *r = (running *)finished;
    scheduler *d = r->owner;
    running **link = &d->jobs;
    while (*link != r) {
        link = &(*link)->next;
    }
    *link = r->next;
    --*(finished->ahead ? &d->ahead : &d->busy[finished->kind]);
    for (running *other = d->jobs; other && !finished->ahead; other = other->next) {
        if (other->work == r->work) {
            d->s->executor.stop(d->s->executor.context, &other->job, false);
        }
    }
    settle(r, reply);
    fill(d);
}

static void start(scheduler *d, task *work, bool ahead)
{
    const schedule *s = d->s;
    arena *a = arena_new();
    running *r = arena_alloc(a, 1, sizeof *r);
    *r =
        (running){{.a = a, .kind = work->kind, .name = work->name, .ahead = ahead, .done = on_done},
                  d,
                  work,
                  d->jobs,
                  ahead};
    size_t foreseen = 1 + d->busy[TASK_BUILD] + d->busy[TASK_PROBE] + d->busy[TASK_PROVIDE];
    for (task_kind kind = 0; s->plan && kind < TASK_KINDS; kind++) {
        foreseen += plan_ready(s->plan, kind);
    }
    s->describe(s->context, work, &r->job, foreseen < s->slots ? foreseen : s->slots);
    error err;
    if (s->executor.start(s->executor.context, &d->loop, &r->job, &err)) {
        d->jobs = r;
        ++*(ahead ? &d->ahead : &d->busy[work->kind]);
        return;
    }
    result why = result_from_error(a, &err, CAUSE_WORKER_LOST);
    settle(r, answer_to_json(a, &(task_answer){.failure = why}));
}

static void send_ahead(scheduler *d)
{
    const schedule *s = d->s;
    running *oldest = NULL;
    for (running *r = d->jobs; r; r = r->next) {
        oldest = r->job.kind == TASK_BUILD && !r->led && !r->work->needs_room ? r : oldest;
    }
    d->idle_ticks =
        oldest && d->ahead < s->slots && s->has_idle_slots(s->context) ? d->idle_ticks + 1 : 0;
    if (oldest && d->idle_ticks >= IDLE_TICKS) {
        oldest->led = true;
        d->idle_ticks = IDLE_TICKS / 2;
        start(d, oldest->work, true);
    }
}

static bool is_late(scheduler *d)
{
    if (d->s->deadline && process_clock() >= *d->s->deadline) {
        begin_stopping(d);
    }
    return d->stopping;
}

static void on_tick(uv_timer_t *timer)
{
    scheduler *d = timer->loop->data;
    d->s->tick(d->s->context);
    if (!is_late(d) && d->s->has_idle_slots) {
        send_ahead(d);
    }
}

static bool has_room(const scheduler *d, task_kind kind)
{
    size_t apart = d->s->executor.local_slots;
    if (kind == TASK_PROVIDE) {
        return d->busy[kind] < PROVIDER_SLOTS;
    }
    return apart ? d->busy[kind] < (kind == TASK_PROBE ? apart : d->s->slots)
                 : d->busy[TASK_PROBE] + d->busy[TASK_BUILD] < d->s->slots;
}

/* Probes go before builds: they are short, and each settles or readies several cells. */
static task *next_task(scheduler *d)
{
    const schedule *s = d->s;
    if (!s->plan) {
        return d->taken < s->task_count ? &s->tasks[d->taken++] : NULL;
    }
    task *work = NULL;
    for (task_kind kind = TASK_PROVIDE; !work && kind < TASK_KINDS; kind++) {
        work = has_room(d, kind) ? plan_next(s->plan, kind) : NULL;
    }
    return work;
}

static void fill(scheduler *d)
{
    for (task *work; !is_late(d) && (work = next_task(d));) {
        start(d, work, false);
    }
    if (d->jobs || d->closing) {
        return;
    }
    d->closing = true;
    uv_close((uv_handle_t *)&d->ticker, NULL);
    uv_close((uv_handle_t *)&d->grace, NULL);
    for (size_t i = 0; i < COUNT_OF(d->signals); i++) {
        uv_close((uv_handle_t *)&d->signals[i], NULL);
    }
    if (d->s->executor.finish) {
        d->s->executor.finish(d->s->executor.context, &d->loop);
    }
}

bool schedule_run(int *signal, const schedule *s, error *err)
{
    scheduler d = {.s = s};
    int failure = uv_loop_init(&d.loop);
    if (failure != 0) {
        errno = -failure;
        return error_system(err, "cannot make an event loop");
    }
    d.loop.data = &d;
    uv_timer_init(&d.loop, &d.grace);
    uv_timer_init(&d.loop, &d.ticker);
    uv_timer_start(&d.ticker, on_tick, TICK_MS, TICK_MS);
    guard_listen(d.signals, &d.loop, on_signal);
    fill(&d);
    uv_run(&d.loop, UV_RUN_DEFAULT);
    uv_loop_close(&d.loop);
    *signal = d.signal;
    return true;
}
