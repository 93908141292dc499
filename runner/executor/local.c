#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/document.h"
#include "base/file.h"
#include "executor/executor.h"
#include "executor/worker.h"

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

int executor_spawn(uv_process_t *out, uv_loop_t *loop, const process_spec *spec, int output,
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
