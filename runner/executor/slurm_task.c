/* On a node: runs one job as the local executor does, in the node's own scratch space, and then
 * publishes its answer. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <wordexp.h>

#include "base/file.h"
#include "executor/slurm_spool.h"
#include "executor/worker.h"
#include "job/sandbox_trial.h"
#include "shim/slots.h"

typedef struct {
    job job; /* first, so that a job leads back here */
    executor local;
    uv_signal_t terminate;
    bool stopped;
    const json_t *reply;
    slurm_order order;
    long restart;
} node_task;

static const char *variable(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static const char *expand(arena *a, const char *path, error *err)
{
    wordexp_t words = {0};
    bool expanded = wordexp(text_format(a, "\"%s\"", path), &words, WRDE_NOCMD | WRDE_UNDEF) == 0;
    const char *meant = expanded && words.we_wordc == 1 ? text_copy(a, words.we_wordv[0]) : "";
    wordfree(&words);
    if (*meant != '/') {
        error_describe(err, STATUS_NO_ANSWER, "%s is no absolute path, or names an unset variable",
                       path);
        return NULL;
    }
    return folder_make(meant, err) ? meant : NULL;
}

/* The inherited TMPDIR is often one that only the login node has. */
static const char *make_scratch(arena *a, const char *named, error *err)
{
    const char *usual = variable("SLURM_TMPDIR", variable("TMPDIR", "/tmp"));
    const char *parent = named ? expand(a, named, err) : access(usual, W_OK) == 0 ? usual : "/tmp";
    if (!parent) {
        return NULL;
    }
    setenv("TMPDIR", parent, 1);
    return folder_temporary(a, err);
}

/* The node's own bubblewrap, for a build or a GPU check that is to have one. */
static bool fit_sandbox(const node_task *t, error *err)
{
    json_t *description = t->job.description;
    const json_t *cuda = json_object_get(json_object_get(description, "tools"), "cuda");
    if (!document_text(description, "sandbox") || document_text(cuda, "image")) {
        return true;
    }
    const char *program = sandbox_find(t->job.a, err);
    document_set_text(description, "sandbox", program);
    return program;
}

/* The build has the task's cores and memory to itself. */
static void fit_build(const node_task *t, const char *scratch)
{
    arena *a = t->job.a;
    const slurm_limits *limits = &t->order.limits;
    long weight = slots_weight(limits->cores, limits->memory_mb * 1024,
                               limits->memory_mb ? t->order.largest_kb : 0);
    build_order build = {0};
    record_from_json(&build, a, t->job.description, build_order_fields);
    build.log = t->job.log;
    build.jobs = t->order.alone ? 1 : limits->cores;
    build.slots = (slots){path_join(a, scratch, "slots"), limits->cores,
                          t->order.alone ? limits->cores : weight};
    json_object_update_new(t->job.description, record_to_json(&build, build_order_fields));
    json_object_set_new(t->job.description, NODE_FLAG, json_true());
}

static void on_terminate(uv_signal_t *handle, int number)
{
    (void)number;
    node_task *t = handle->data;
    t->stopped = true;
    t->local.stop(t->local.context, &t->job, false);
}

static void on_done(job *finished, const json_t *reply)
{
    node_task *t = (node_task *)finished;
    t->reply = reply;
    uv_close((uv_handle_t *)&t->terminate, NULL);
}

static const json_t *run_job(node_task *t)
{
    arena *a = t->job.a;
    uv_loop_t *loop = uv_default_loop();
    error err = {.text = "cannot make an event loop"};
    t->local = executor_local(a);
    if (loop && t->local.start(t->local.context, loop, &t->job, &err)) {
        uv_signal_init(loop, &t->terminate);
        t->terminate.data = t;
        uv_signal_start(&t->terminate, on_terminate, SIGTERM);
        uv_run(loop, UV_RUN_DEFAULT);
        return t->reply;
    }
    result why = result_from_error(a, &err, CAUSE_WORKER_LOST);
    return node_failure(a, why.cause, why.evidence, why.advice);
}

static const json_t *answer_order(node_task *t)
{
    arena *a = t->job.a;
    if (t->order.attempt + t->restart > t->order.attempts) {
        return node_failure(a, CAUSE_WORKER_LOST,
                            "Slurm started the task once more than is allowed",
                            "It was requeued each time. Raise slurm.attempts, or use a partition "
                            "whose jobs are not pre-empted.");
    }
    error err;
    const char *scratch = make_scratch(a, t->order.scratch, &err);
    if (!scratch) {
        return node_failure(
            a, result_from_error(a, &err, CAUSE_WORKER_LOST).cause, err.text,
            "Set slurm.scratch to a folder with room, which every node can write to.");
    }
    t->job.folder = path_join(a, scratch, "job");
    if (!fit_sandbox(t, &err)) {
        return node_failure(a, CAUSE_TOOL_MISSING, err.text,
                            "Have bubblewrap set up on the nodes, where `cusweep doctor` says how, "
                            "or run with --no-sandbox.");
    }
    if (!t->job.command) {
        fit_build(t, scratch);
    }
    return run_job(t);
}

/* The log must have reached the file server before the outcome does. */
static void close_log(const node_task *t)
{
    int log = open(t->job.log, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (log >= 0) {
        dprintf(log, "cusweep: this was Slurm task %s_%ld on %s, attempt %ld\n",
                variable("SLURM_ARRAY_JOB_ID", "?"), t->order.index,
                variable("SLURMD_NODENAME", "?"), t->order.attempt + t->restart);
        fsync(log);
        close(log);
    }
}

int slurm_task_main(const char *array_folder)
{
    SCOPED_ARENA(a);
    const char *spool = path_parent(a, array_folder);
    node_task t = {.order = {.array = path_name(array_folder),
                             .index = strtol(variable("SLURM_ARRAY_TASK_ID", "-1"), NULL, 10)},
                   .restart = strtol(variable("SLURM_RESTART_COUNT", "0"), NULL, 10)};
    error err;
    const json_t *document = spool_read_order(&t.order, a, spool, &err);
    if (document) {
        const char *published = spool_outcome_path(a, spool, &t.order);
        /* One from before a requeue may have been spoilt by it. */
        unlink(published);
        t.job = (job){.a = a,
                      .kind = TASK_BUILD,
                      .command = t.order.command,
                      .description = json_object_get(document, "description"),
                      .log = spool_log_path(a, &t.order, t.restart),
                      .done = on_done};
        const json_t *reply = answer_order(&t);
        if (t.stopped) {
            return STATUS_SIGNAL + SIGTERM;
        }
        close_log(&t);
        json_t *whole = json_pack("{sO sI}", "answer", reply, "restart", (json_int_t)t.restart);
        if (document_write(published, document_own(a, whole), &err)) {
            return STATUS_OK;
        }
    }
    fprintf(stderr, "cusweep: %s\n", err.text);
    return STATUS_NO_ANSWER;
}
