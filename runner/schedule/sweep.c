#include "schedule/sweep.h"

#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "build/inputs.h"
#include "schedule/schedule.h"

enum {
    MOST_WAITING = 512,
    FEWEST_JOBS = 4
};

typedef struct {
    const sweep *s;
    arena *a;
    plan *plan;
    long jobs_started;
    long largest_kb; /* that a compiler is expected to need */
    bool given_up;   /* for fail_fast */
    bool stored;     /* false once the store has failed */
    error *err;
} sweeper;

/* Compilers beyond the slots only wait, but thousands of waiting ones would fill the memory. */
static long jobs_for(const sweep *s, size_t sharing)
{
    size_t share = MOST_WAITING / sharing < FEWEST_JOBS ? FEWEST_JOBS : MOST_WAITING / sharing;
    return (long)(share < s->slots ? share : s->slots);
}

static json_t *describe_build(const sweeper *w, const task *work, const job *out, size_t sharing)
{
    const sweep *s = w->s;
    arena *a = out->a;
    const cell *first = &s->grid->items[work->cells.items[0]];
    long count = (long)s->slots;
    build_order order = {
        .targets = work->targets,
        .source = *s->source,
        .build = matrix_build_for(a, s->matrix, s->grid, first),
        .tools = *work->tools,
        .log = out->log,
        .state = s->state,
        .sandbox = s->sandbox,
        .jobs = work->needs_room ? 1 : jobs_for(s, sharing),
        .slots = {path_join(a, s->state, "work/slots"), count,
                  work->needs_room ? count : slots_weight(count, s->memory_kb, w->largest_kb)},
        .cache = s->sandbox && !s->isolate ? path_join(a, s->state, "cache") : NULL};
    for (size_t i = 0; i < work->cells.count; i++) {
        text_list_add(a, &order.cells, s->grid->items[work->cells.items[i]].id);
    }
    return build_order_to_json(&order);
}

static void describe(void *context, task *work, job *out, size_t sharing)
{
    sweeper *w = context;
    const sweep *s = w->s;
    work->log = text_format(w->a, "logs/%ld/%s.log", s->run, work->name);
    out->log = path_join(out->a, s->state, work->log);
    out->folder =
        text_format(out->a, "%s/work/%ld-%ld", s->state, (long)getpid(), ++w->jobs_started);
    if (work->kind == TASK_PROVIDE) {
        out->description = document_from_record(&work->request, toolchain_request_fields);
    } else if (work->kind == TASK_PROBE) {
        out->description = json_pack("{so so}", "tools", toolset_to_json(work->tools), "targets",
                                     document_strings(&work->targets));
    } else {
        out->description = describe_build(w, work, out, sharing);
    }
    document_own(out->a, out->description);
    if (s->watcher) {
        s->watcher->started(s->watcher->context, work);
    }
}

static bool recall(void *context, arena *a, decision *earlier)
{
    return store_recall(((sweeper *)context)->s->store, a, earlier);
}

static void decide(void *context, const decision *made)
{
    sweeper *w = context;
    w->given_up |=
        w->s->fail_fast && verdict_breaks(made->result.verdict, w->s->grid->items[made->cell].need);
    w->stored = w->stored && store_decide(w->s->store, w->s->run, made, w->err);
    if (w->stored && w->s->watcher) {
        w->s->watcher->decided(w->s->watcher->context, made);
    }
}

/* A build and the verdicts that follow from it are stored together or not at all. */
static bool finish(void *context, task *work, const json_t *answer)
{
    sweeper *w = context;
    const sweep *s = w->s;
    if (s->watcher) {
        s->watcher->finished(s->watcher->context, work, answer);
    }
    w->stored = store_begin(s->store, w->err);
    if (w->stored && work->kind == TASK_BUILD) {
        SCOPED_ARENA(scratch);
        usage used = outcome_from_json(scratch, answer).usage;
        w->largest_kb = used.largest_kb > w->largest_kb ? used.largest_kb : w->largest_kb;
        w->stored = store_add_build(&work->build_id, s->store, s->run, work, &used, w->err);
    }
    plan_finish(w->plan, work, answer);
    w->stored = store_end(s->store, w->stored, w->err);
    return w->stored && !w->given_up;
}

static void tick(void *context)
{
    const sweep_watcher *watcher = ((sweeper *)context)->s->watcher;
    if (watcher) {
        watcher->tick(watcher->context);
    }
}

bool sweep_run(const sweep *s, error *err)
{
    SCOPED_ARENA(a);
    sweeper w = {.s = s, .a = a, .stored = true, .err = err};
    error ignored;
    /* What a killed run left behind. */
    const char *work_folder = path_join(a, s->state, "work");
    folder_remove(work_folder, &ignored);

    double began = process_clock();
    history known = store_history(a, s->store, s->matrix->name, s->grid);
    w.largest_kb = known.largest_kb;
    w.plan = plan_new(
        a, &(plan_setup){.matrix = s->matrix,
                         .grid = s->grid,
                         .open = s->open,
                         .past = known.cells,
                         .inputs = inputs_common(a, s->source, &s->matrix->build, s->sandbox),
                         .isolate = s->isolate,
                         .retry_failed = s->retry_failed,
                         .recall = s->isolate || s->rebuild ? NULL : recall,
                         .decide = decide,
                         .context = &w});
    int signal =
        schedule_run(&(schedule){w.plan, s->executor, s->slots, describe, finish, tick, &w});
    folder_remove(work_folder, &ignored);
    if (!w.stored ||
        !store_leave_run(s->store, s->run, process_clock() - began, signal == 0, err)) {
        return false;
    }
    return signal == 0 || error_set(err, STATUS_SIGNAL + signal,
                                    "stopped; the same command resumes run %ld", s->run);
}
