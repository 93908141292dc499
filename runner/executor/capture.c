#include "executor/capture.h"

#include <signal.h>
#include <stdint.h>
#include <unistd.h>

#include "executor/executor.h"

struct capture {
    arena *a;
    uv_process_t process;
    uv_pipe_t pipe;
    uv_timer_t deadline;
    int open; /* of those three */
    const char *program;
    char chunk[16384];
    buffer output;
    int code;
    capture_done *done;
    void *context;
};

static void on_closed(uv_handle_t *handle)
{
    capture *c = handle->data;
    if (--c->open == 1) {
        uv_close((uv_handle_t *)&c->deadline, on_closed);
    } else if (c->open == 0) {
        c->done(c->context, c->code, buffer_text(&c->output));
        arena_free(c->a);
    }
}

static void close_once(void *handle)
{
    if (!uv_is_closing(handle)) {
        uv_close(handle, on_closed);
    }
}

static void on_exited(uv_process_t *process, int64_t code, int signal)
{
    capture *c = process->data;
    c->code = signal ? -1 : (int)code;
    close_once(process);
}

static void lend_chunk(uv_handle_t *pipe, size_t wanted, uv_buf_t *out)
{
    (void)wanted;
    capture *c = pipe->data;
    *out = uv_buf_init(c->chunk, sizeof c->chunk);
}

static void on_read(uv_stream_t *pipe, ssize_t size, const uv_buf_t *chunk)
{
    capture *c = pipe->data;
    if (size < 0) {
        close_once(pipe);
    } else {
        buffer_add(c->a, &c->output, chunk->base, (size_t)size);
    }
}

void capture_give_up(capture *c)
{
    if (!uv_is_closing((uv_handle_t *)&c->process)) {
        kill(-c->process.pid, SIGKILL);
    }
    close_once(&c->pipe);
}

static void on_deadline(uv_timer_t *timer)
{
    capture *c = timer->data;
    buffer_print(c->a, &c->output, "\n%s gave no answer in time\n", c->program);
    capture_give_up(c);
}

capture *capture_start(uv_loop_t *loop, const process_spec *spec, capture_done *done, void *context)
{
    arena *a = arena_new();
    capture *c = arena_alloc(a, 1, sizeof *c);
    *c = (capture){.a = a,
                   .open = 3,
                   .program = text_copy(a, spec->argv.items[0]),
                   .code = -1,
                   .done = done,
                   .context = context};
    uv_pipe_init(loop, &c->pipe, 0);
    uv_timer_init(loop, &c->deadline);
    uv_file ends[2] = {-1, -1};
    int failure = uv_pipe(ends, 0, 0);
    /* Without a pipe this fails too. */
    int refused = executor_spawn(&c->process, loop, spec, ends[1], on_exited);
    c->process.data = c->pipe.data = c->deadline.data = c;
    if (failure == 0) {
        close(ends[1]);
        uv_pipe_open(&c->pipe, ends[0]);
    }
    if (refused != 0) {
        buffer_print(a, &c->output, "cannot start %s: %s", c->program,
                     uv_strerror(failure ? failure : refused));
        close_once(&c->process);
        close_once(&c->pipe);
        return c;
    }
    uv_read_start((uv_stream_t *)&c->pipe, lend_chunk, on_read);
    uv_timer_start(&c->deadline, on_deadline, (uint64_t)spec->timeout_s * 1000, 0);
    return c;
}
