#include "schedule/guard.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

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

void guard_listen(uv_signal_t *handles, uv_loop_t *loop, uv_signal_cb heard)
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

static void on_signal(uv_signal_t *handle, int number)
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
    guard_listen(g->signals, &g->loop, on_signal);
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
