#include "gpu/job.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "executor/worker.h"
#include "gpu/check.h"

enum {
    WAIT_FOR_GPU_US = 100000
};

typedef struct {
    check_host here;
    const char *answers, *folder;
    gpu_check *items;
    size_t count;
    atomic_bool *claimed; /* for each check; shared by the processes of all GPUs */
} agenda;

static const field host_fields[] = {FIELD(check_host, root, TEXT),
                                    FIELD(check_host, sandbox, TEXT),
                                    FIELD(check_host, foreign, FLAG),
                                    {0}};

json_t *gpu_job_describe(const check_host *here, json_t *checks, const char *answers)
{
    json_t *description = record_to_json(here, host_fields);
    json_object_set_new(description, "checks", checks);
    document_set_text(description, "answers", answers);
    return description;
}

static const char *result_path(arena *a, const char *answers, size_t index)
{
    return text_format(a, "%s/%zu", answers, index);
}

result gpu_job_result(arena *a, const char *answers, size_t index)
{
    error absent;
    result r;
    record_from_json(&r, a, document_read(a, result_path(a, answers, index), &absent),
                     result_fields);
    return r;
}

/* Waits for the GPU, unless another one takes the check meanwhile. */
static bool attempt(const agenda *todo, size_t index, const device *gpu, error *err)
{
    for (bool told = false; !todo->claimed[index]; told = true) {
        SCOPED_ARENA(a);
        bool taken = device_take(a, gpu, err);
        if (!taken && err->system_code == EWOULDBLOCK) {
            fputs(told ? ""
                       : text_format(a, "cusweep: waiting for %s, which another check has\n",
                                     gpu->name),
                  stderr);
            usleep(WAIT_FOR_GPU_US);
        } else if (!atomic_exchange(&todo->claimed[index], true)) {
            result r = taken ? gpu_check_run(a, &todo->items[index], &todo->here, gpu,
                                             text_format(a, "%s/%zu", todo->folder, index))
                             : result_from_error(a, err, CAUSE_WORKER_LOST);
            return document_write(result_path(a, todo->answers, index),
                                  document_own(a, record_to_json(&r, result_fields)), err);
        }
    }
    return true;
}

static _Noreturn void serve_gpu(const agenda *todo, const device *gpu)
{
    for (size_t i = 0; i < todo->count; i++) {
        SCOPED_ARENA(a);
        error err;
        if (!gpu_check_refusal(a, &todo->items[i], &todo->here, gpu) &&
            !attempt(todo, i, gpu, &err)) {
            fprintf(stderr, "cusweep: %s\n", err.text);
        }
    }
    _exit(STATUS_OK);
}

/* A stop is passed on and waited for, so that no check outlives the job. */
static void serve_all(arena *a, const agenda *todo, const device_list *gpus)
{
    sigset_t watched;
    sigset_t before;
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    sigaddset(&watched, SIGTERM);
    sigprocmask(SIG_BLOCK, &watched, &before);
    pid_t *children = arena_alloc(a, gpus->count, sizeof *children);

    size_t running = 0;
    for (size_t i = 0; i < gpus->count; i++) {
        children[i] = process_fork(SIGTERM);
        if (children[i] == 0) {
            sigprocmask(SIG_SETMASK, &before, NULL);
            serve_gpu(todo, &gpus->items[i]);
        }
        running += children[i] > 0;
    }
    bool stopped = false;
    while (running > 0) {
        stopped |= sigwaitinfo(&watched, NULL) == SIGTERM;
        for (size_t i = 0; i < gpus->count; i++) {
            if (children[i] > 0 && waitpid(children[i], NULL, WNOHANG) != 0) {
                children[i] = 0;
                running--;
            } else if (children[i] > 0 && stopped) {
                kill(children[i], SIGTERM);
            }
        }
    }
    if (stopped) {
        raise(SIGTERM);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
}

/* null where a GPU fits, since then its process was lost. */
static json_t *unanswered(const agenda *todo, size_t index, const device_list *gpus)
{
    SCOPED_ARENA(a);
    text_list reasons = {0};
    for (size_t i = 0; i < gpus->count; i++) {
        const char *why = gpu_check_refusal(a, &todo->items[index], &todo->here, &gpus->items[i]);
        if (!why) {
            return json_null();
        }
        text_list_add_once(a, &reasons, why);
    }
    result r = {0};
    text_list_add(a, &r.notes, gpus->count > 0 ? text_list_join(a, &reasons, "; ") : gpus->trouble);
    return record_to_json(&r, result_fields);
}

static json_t *work(arena *a, const json_t *description, const char *folder)
{
    const json_t *checks = json_object_get(description, "checks");
    agenda todo = {.answers = document_text(description, "answers"),
                   .folder = folder,
                   .count = json_array_size(checks)};
    record_from_json(&todo.here, a, description, host_fields);
    todo.items = arena_alloc(a, todo.count, sizeof *todo.items);
    size_t size = todo.count * sizeof *todo.claimed;
    todo.claimed = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (todo.claimed == MAP_FAILED) {
        return document_own(a, json_object());
    }
    for (size_t i = 0; i < todo.count; i++) {
        record_from_json(&todo.items[i], a, json_array_get(checks, i), gpu_check_fields);
        /* Whatever ended an earlier start of this job may have made a check fail. */
        todo.claimed[i] = gpu_job_result(a, todo.answers, i).verdict == VERDICT_PASS;
        if (!todo.claimed[i]) {
            unlink(result_path(a, todo.answers, i));
        }
    }
    const device_list gpus = device_find(a);
    serve_all(a, &todo, &gpus);
    munmap(todo.claimed, size);
    json_t *results = json_array();
    for (size_t i = 0; i < todo.count; i++) {
        error absent;
        json_t *written = document_read(a, result_path(a, todo.answers, i), &absent);
        json_array_append_new(results,
                              written ? json_incref(written) : unanswered(&todo, i, &gpus));
    }
    return document_own(a, json_pack("{so}", "results", results));
}

int gpu_job_main(const text_list *arguments)
{
    return worker_serve(arguments, work);
}
