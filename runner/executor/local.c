/* Runs each job as a child process, and other programs as children of the loop. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "executor/executor.h"
#include "executor/worker.h"

/* What process_capture does, as a child of the loop. */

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

static void on_capture_closed(uv_handle_t *handle)
{
    capture *c = handle->data;
    if (--c->open == 1) {
        uv_close((uv_handle_t *)&c->deadline, on_capture_closed);
    } else if (c->open == 0) {
        c->done(c->context, c->code, buffer_text(&c->output));
        arena_free(c->a);
    }
}

static void close_once(void *handle)
{
    if (!uv_is_closing(handle)) {
        uv_close(handle, on_capture_closed);
    }
}

static void on_capture_exited(uv_process_t *process, int64_t code, int signal)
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

/* Starts a child of the loop that reads nothing and writes to `output`. It is detached, so that
 * Ctrl-C reaches the scheduler alone. `env` is its whole environment, unless it is empty. Returns 0
 * or an error of libuv's; the handle is to be closed either way. */
static int executor_spawn(uv_process_t *out, uv_loop_t *loop, const process_spec *spec, int output,
                          uv_exit_cb exited)
{
    uv_stdio_container_t streams[] = {
        {.flags = UV_IGNORE}, {UV_INHERIT_FD, {.fd = output}}, {UV_INHERIT_FD, {.fd = output}}};
    const uv_process_options_t options = {.exit_cb = exited,
                                          .file = spec->argv.items[0],
                                          .args = (char **)spec->argv.items,
                                          .env = (char **)spec->env.items,
                                          .flags = UV_PROCESS_DETACHED,
                                          .stdio_count = COUNT_OF(streams),
                                          .stdio = streams};
    return uv_spawn(loop, out, &options);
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
    int refused = executor_spawn(&c->process, loop, spec, ends[1], on_capture_exited);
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

/* It outlives its job when the start fails, so it has an arena of its own. */
typedef struct {
    uv_process_t process;
    arena *a;
    job *work;
    int code, signal;
} child;

static json_t *lost(const child *c)
{
    arena *a = c->work->a;
    /* libuv reports exit status 0 for a process that a signal ended. */
    const char *how =
        c->signal ? text_format(a, "was ended by signal %d (%s)", c->signal, strsignal(c->signal))
                  : text_format(a, "exited with %d", c->code);
    error err = {.system_code = c->code == ENOSPC ? ENOSPC : 0};
    snprintf(err.text, sizeof err.text, "its process %s and left no outcome", how);
    result why = result_from_error(a, &err, CAUSE_WORKER_LOST);
    return answer_to_json(a, &(task_answer){.failure = why});
}

static void on_closed(uv_handle_t *handle)
{
    child *c = handle->data;
    job *work = c->work;
    if (work) {
        error ignored;
        json_t *reply =
            document_read(work->a, path_join(work->a, work->folder, WORKER_ANSWER), &ignored);
        folder_remove(work->folder, &ignored);
        work->done(work, reply ? reply : lost(c));
    }
    arena_free(c->a);
}

static void on_exited(uv_process_t *process, int64_t code, int signal)
{
    child *c = process->data;
    c->code = (int)code;
    c->signal = signal;
    c->work->handle = NULL;
    uv_close((uv_handle_t *)process, on_closed);
}

static bool spawn(const char *program, uv_loop_t *loop, job *work, int log, error *err)
{
    arena *a = arena_new();
    child *c = arena_alloc(a, 1, sizeof *c);
    c->a = a;
    text_list words = {0};
    text_list_add_all(a, &words, program, work->command ? work->command : WORKER_COMMAND,
                      work->folder, text_format(a, "%ld", (long)getpid()), NULL);
    int failure = executor_spawn(&c->process, loop, &(process_spec){.argv = words}, log, on_exited);
    c->process.data = c;
    if (failure != 0) {
        uv_close((uv_handle_t *)&c->process, on_closed);
        errno = -failure;
        return error_system(err, "cannot start %s", program);
    }
    c->work = work;
    work->handle = c;
    return true;
}

static bool start(void *context, uv_loop_t *loop, job *work, error *err)
{
    arena *a = work->a;
    const json_t *order = document_own(
        a, json_pack("{si sO}", "kind", (int)work->kind, "description", work->description));
    if (!folder_make(work->folder, err) || !folder_make(path_parent(a, work->log), err) ||
        !document_write(path_join(a, work->folder, WORKER_JOB), order, err)) {
        return false;
    }
    /* A new file, because a page may hold a hard link to the log of an interrupted attempt. */
    unlink(work->log);
    int log = open(work->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (log < 0) {
        return error_system(err, "cannot write %s", work->log);
    }
    bool started = spawn(context, loop, work, log, err);
    close(log);
    return started;
}

static void stop(void *context, job *work, bool now)
{
    (void)context;
    child *c = work->handle;
    if (c) {
        uv_process_kill(&c->process, now ? SIGKILL : SIGTERM);
    }
}

executor executor_local(arena *a)
{
    return (executor){.start = start, .stop = stop, .context = (void *)process_own_path(a)};
}
