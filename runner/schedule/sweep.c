#include "schedule/sweep.h"

#include <fnmatch.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/layout.h"
#include "job/inputs.h"
#include "schedule/schedule.h"
#include "shim/slots.h"
#include "store/kernels.h"
#include "store/verdicts.h"

/* Joins the planner to what the store remembers, for a sweep and for its forecast alike. */

typedef struct {
    standing *now;
    void (*decide)(void *context, const decision *made);
    void *context;
} planner;

static bool recall(void *context, arena *a, decision *earlier)
{
    return store_recall(((planner *)context)->now, a, earlier);
}

static void pass_on(void *context, const decision *made)
{
    const planner *p = context;
    p->decide(p->context, made);
}

/* Without `now`, nothing is reused. */
static plan *planning_begin(arena *a, const sweep *s, standing *now, const recent_runs *known,
                            void (*decide)(void *context, const decision *made), void *context)
{
    planner *p = arena_alloc(a, 1, sizeof *p);
    *p = (planner){now, decide, context};
    const plan_setup setup = {
        .matrix = s->matrix,
        .grid = s->grid,
        .open = s->open,
        .past = known->cells,
        .inputs = s->source ? inputs_common(a, s->source, &s->matrix->build, s->sandbox) : NULL,
        .retry_failed = s->retry_failed,
        .budgeted = s->deadline > 0,
        .sampled = s->sampled,
        .recall = now && !s->isolate && !s->rebuild ? recall : NULL,
        .decide = pass_on,
        .context = p};
    return plan_new(a, &setup);
}

/* Jobs that are no part of a plan, such as the checks on a GPU. */

typedef struct {
    arena *a;
    const sweep *s;
    side_job *jobs;
    task *tasks; /* one for each */
} side_job_batch;

static void describe_side_job(void *context, task *work, job *out, size_t sharing)
{
    (void)sharing;
    const side_job_batch *r = context;
    long number = work - r->tasks;
    const side_job *e = &r->jobs[number];
    out->command = e->command;
    out->description = e->description;
    out->log = e->log;
    out->folder = layout_work(out->a, r->s->state,
                              text_format(out->a, "%ld-side-job-%ld", (long)getpid(), number));
    out->portable = e->gpu > 0;
    out->demand = (job_demand){.timeout_s = e->timeout_s, .resumable = true, .gpu = e->gpu};
}

static bool finish_side_job(void *context, task *work, const json_t *reply)
{
    const side_job_batch *r = context;
    r->jobs[work - r->tasks].reply = document_own(r->a, json_deep_copy(reply));
    return true;
}

/* Tells the watcher, if there is one, that time has passed. */
static void sweep_tick(const sweep *s)
{
    if (s->watcher) {
        s->watcher->tick(s->watcher->context);
    }
}

static void tick_side_jobs(void *context)
{
    sweep_tick(((const side_job_batch *)context)->s);
}

bool side_jobs_run(side_job *list, size_t count, arena *a, const sweep *s, error *err)
{
    static const char stopped[] = "stopped";
    side_job_batch r = {a, s, list, arena_alloc(a, count, sizeof *r.tasks)};
    for (size_t i = 0; i < count; i++) {
        r.tasks[i] = (task){.kind = TASK_BUILD, .name = list[i].name};
    }
    if (s->executor.resume) {
        s->executor.resume(s->executor.context, a, s->run);
    }
    guard *g = guard_begin(a, stopped);
    int signal = 0;
    bool ran = schedule_run(&signal,
                            &(schedule){.tasks = r.tasks,
                                        .task_count = count,
                                        .executor = s->executor,
                                        .slots = count,
                                        .describe = describe_side_job,
                                        .finish = finish_side_job,
                                        .tick = tick_side_jobs,
                                        .context = &r},
                            err);
    int late = guard_end(g);
    signal = signal ? signal : late;
    return ran && (signal == 0 || error_set(err, STATUS_SIGNAL + signal, "%s", stopped));
}

enum {
    MOST_WAITING = 512,
    FEWEST_JOBS = 4
};

typedef struct {
    const sweep *s;
    arena *a;
    plan *plan;
    const char *inputs; /* that all builds depend on; NULL unless they can outlive this process */
    long jobs_started;
    long largest_kb; /* that a compiler is expected to need */
    peaks recorded;
    standing *now;
    struct {
        const char *reading, *git;
        bool whole;
    } read; /* by the build that has just ended */
    struct {
        arena *a;
        decision *items;
        size_t count;
    } unshown; /* until they are committed */
    double deadline;
    bool given_up; /* for fail_fast */
    bool stored;   /* false once the store has failed */
    error *err;
} sweeper;

/* Compilers beyond the slots only wait, but thousands of waiting ones would fill the memory. */
static long jobs_for(const sweep *s, size_t sharing)
{
    size_t share = MOST_WAITING / sharing < FEWEST_JOBS ? FEWEST_JOBS : MOST_WAITING / sharing;
    return (long)(share < s->slots ? share : s->slots);
}

static bool shares_work(const sweep *s)
{
    return s->sandbox && !s->isolate && !s->rebuild;
}

static json_t *describe_build(const sweeper *w, const task *work, const job *out, size_t sharing)
{
    const sweep *s = w->s;
    arena *a = out->a;
    const cell *c = &s->grid->items[work->cell];
    long count = (long)s->slots;
    build_order order = {
        .cell = c->id,
        .target = c->values[AXIS_GENCODE],
        .source = *s->source,
        .build = matrix_build_for(a, s->matrix, s->grid, c),
        .tools = *work->tools,
        .log = out->log,
        .state = s->state,
        .sandbox = s->sandbox,
        .trial = s->trial,
        .ahead = out->ahead,
        .jobs = work->needs_room ? 1 : jobs_for(s, sharing),
        .slots = {layout_work(a, s->state, "slots"), count,
                  work->needs_room ? count : slots_weight(count, s->memory_kb, w->largest_kb)},
        .cache = shares_work(s)
                     ? inputs_cache_folder(a, s->state, s->matrix->name, s->source, s->other_ref)
                     : NULL};
    return record_to_json(&order, build_order_fields);
}

/* All that bears on a build's outcome, which its share of the machine does not. */
static const char *build_key(const sweeper *w, const job *build)
{
    static const char *const parts[] = {"cell", "build", "tools"};
    buffer facts = {0};
    buffer_print(build->a, &facts, "%s", w->inputs);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_print(build->a, &facts, "\n%s",
                     document_dump(build->a, json_object_get(build->description, parts[i])));
    }
    return digest_text(build->a, facts.data);
}

static void describe_demand(const sweeper *w, const task *work, job *out)
{
    out->portable = true;
    out->key = w->inputs ? build_key(w, out) : NULL;
    out->demand = (job_demand){.timeout_s = w->s->matrix->build.timeout_s,
                               .longest_s = w->recorded.longest_s,
                               .peak_kb = w->recorded.peak_kb,
                               .largest_kb = w->largest_kb,
                               .alone = work->needs_room};
}

static void describe(void *context, task *work, job *out, size_t sharing)
{
    sweeper *w = context;
    const sweep *s = w->s;
    out->folder = layout_work(out->a, s->state,
                              text_format(out->a, "%ld-%ld", (long)getpid(), ++w->jobs_started));
    if (out->ahead) {
        out->log = path_join(out->a, out->folder, "ahead.log");
        out->description = document_own(out->a, describe_build(w, work, out, sharing));
        return;
    }
    work->log = text_format(w->a, "logs/%ld/%s.log", s->run, work->name);
    out->log = path_join(out->a, s->state, work->log);
    if (work->kind == TASK_PROVIDE) {
        out->description = record_to_json(&work->request, toolchain_request_fields);
    } else if (work->kind == TASK_PROBE) {
        out->description =
            json_pack("{so so}", "tools", record_to_json(work->tools, toolset_fields), "targets",
                      document_strings(&work->targets));
    } else {
        out->description = describe_build(w, work, out, sharing);
        describe_demand(w, work, out);
    }
    document_own(out->a, out->description);
    if (s->watcher) {
        s->watcher->started(s->watcher->context, work);
    }
}

static bool store_decision(const sweeper *w, decision made)
{
    SCOPED_ARENA(a);
    bool built = made.build_id && !made.reused_from;
    if (built) {
        made.reading = w->read.reading;
        made.git = w->read.git;
    }
    if (made.inputs && !made.reused_from) {
        made.inputs = !built || w->read.whole ? store_full_inputs(w->now, a, &made) : NULL;
    }
    return store_decide(w->s->store, w->s->run, &made, w->err);
}

static void decide(void *context, const decision *made)
{
    sweeper *w = context;
    w->given_up |=
        w->s->fail_fast && verdict_breaks(made->result.verdict, w->s->grid->items[made->cell].need);
    const cell *c = &w->s->grid->items[made->cell];
    if (w->s->known_at_base && verdict_breaks(made->result.verdict, c->need) &&
        !map_has(w->s->known_at_base, c->id)) {
        w->deadline = w->s->earlier_deadline;
    }
    w->stored = w->stored && store_decision(w, *made);
    if (w->s->watcher) {
        arena *a = w->unshown.a;
        LIST_ADD(a, &w->unshown,
                 (decision){
                     .cell = made->cell, .result = made->result, .reused_from = made->reused_from});
        record_detach(&w->unshown.items[w->unshown.count - 1].result, a, result_fields);
    }
}

static bool store_build(sweeper *w, arena *a, task *work, outcome o)
{
    const sweep *s = w->s;
    w->largest_kb = o.usage.largest_kb > w->largest_kb ? o.usage.largest_kb : w->largest_kb;
    w->read.reading = NULL;
    w->read.git = o.asked_git ? w->now->git : NULL;
    w->read.whole = reading_is_whole(o.reading);
    if (o.reading && s->executor.resume) {
        reading_adopt(o.reading, w->now->machine, o.began);
    }
    const run_build built = {.run = s->run,
                             .targets = {&s->grid->items[work->cell].values[AXIS_GENCODE], 1},
                             .log = work->log,
                             .usage = o.usage};
    return store_add_build(&work->build_id, s->store, &built, w->err) &&
           (!o.reading || o.result.verdict == VERDICT_ERROR ||
            standing_keep(&w->read.reading, a, s->store, o.reading, w->err));
}

/* A task and the verdicts that follow from it are stored together or not at all. */
static bool finish(void *context, task *work, const json_t *reply)
{
    sweeper *w = context;
    const sweep *s = w->s;
    SCOPED_ARENA(scratch);
    task_answer given = answer_from_json(scratch, reply);
    w->unshown.a = scratch;
    w->unshown.items = NULL;
    w->unshown.count = 0;
    if (s->watcher) {
        s->watcher->finished(s->watcher->context, work, &given);
    }
    w->stored = store_begin(s->store, w->err);
    if (w->stored && work->kind == TASK_BUILD) {
        outcome *o = &given.outcome;
        w->stored = store_build(w, scratch, work, *o) &&
                    (!o->kernel_table ||
                     store_add_kernels(&o->result.kernels, scratch, s->store,
                                       s->grid->items[work->cell].id, o->kernel_table, w->err));
    }
    plan_finish(w->plan, work, &given);
    w->stored = store_end(s->store, w->stored, w->err);
    for (size_t i = 0; w->stored && s->watcher && i < w->unshown.count; i++) {
        s->watcher->decided(s->watcher->context, &w->unshown.items[i]);
    }
    return w->stored && !w->given_up;
}

static void tick(void *context)
{
    sweep_tick(((sweeper *)context)->s);
}

static bool has_idle_slots(void *context)
{
    const sweeper *w = context;
    SCOPED_ARENA(a);
    long count = (long)w->s->slots;
    return slots_have_spare(&(slots){layout_work(a, w->s->state, "slots"), count,
                                     slots_weight(count, w->s->memory_kb, w->largest_kb)});
}

/* A recipe's make has no -j, since a Makefile that is not safe for it would fail at random. A
 * second run with -j can do no harm in a sandbox of its own, and the first finds its compiles in
 * the cache. */
static bool can_run_ahead(const sweep *s)
{
    const matrix_build *build = &s->matrix->build;
    bool serial = text_equal(build->recipe, "make") || text_equal(build->recipe, "autotools") ||
                  (build->command &&
                   fnmatch("?(*[ ;&(\t\n])make?([ ;&)\t\n]*)", build->command, FNM_EXTMATCH) == 0);
    return serial && shares_work(s) && !build->network && !s->executor.resume && s->slots > 1;
}

/* Has the planner start first the builds that are still running, so that they are taken over. */
static void resume_builds(sweeper *w, past *cells)
{
    SCOPED_ARENA(a);
    const sweep *s = w->s;
    w->inputs = inputs_common(w->a, s->source, &s->matrix->build, s->sandbox);
    w->recorded = store_peaks(s->store, s->matrix->name);
    const json_t *under_way = s->executor.resume(s->executor.context, a, s->run);
    for (size_t i = 0; i < s->grid->count; i++) {
        cells[i].under_way = json_object_get(under_way, s->grid->items[i].id);
    }
}

/* Builds that share work often wait for each other, so more of them are needed to use every slot.
 */
static size_t builds_at_once(const sweep *s)
{
    return s->slots + (shares_work(s) && !s->executor.resume ? s->slots / 2 : 0);
}

static bool leave(const sweeper *w, double wall_s, bool finished)
{
    const sweep *s = w->s;
    const coverage decided = plan_coverage(w->plan);
    if (!finished || decided.cells == 0) {
        return store_leave_run(s->store, s->run, wall_s, finished, w->err);
    }
    return store_begin(s->store, w->err) &&
           store_end(s->store,
                     store_leave_out(s->store, s->run, &decided, w->err) &&
                         store_leave_run(s->store, s->run, wall_s, true, w->err),
                     w->err);
}

bool sweep_run(const sweep *s, error *err)
{
    SCOPED_ARENA(a);
    sweeper w = {.s = s,
                 .a = a,
                 .now = standing_new(a, s->store, s->source),
                 .deadline = s->deadline,
                 .stored = true,
                 .err = err};
    /* What a killed run left behind. Tasks on a cluster keep nothing there. */
    layout_clear_work(s->state);

    double began = process_clock();
    recent_runs known = store_recent(a, s->store, s->matrix->name, s->grid);
    w.largest_kb = known.largest_kb;
    if (s->executor.resume) {
        resume_builds(&w, known.cells);
    }
    w.plan = planning_begin(a, s, w.now, &known, decide, &w);
    const schedule jobs = {.plan = w.plan,
                           .executor = s->executor,
                           .slots = builds_at_once(s),
                           .describe = describe,
                           .finish = finish,
                           .tick = tick,
                           .has_idle_slots = can_run_ahead(s) ? has_idle_slots : NULL,
                           .deadline = s->deadline > 0 ? &w.deadline : NULL,
                           .context = &w};
    const char *stopped = s->trial.on
                              ? "stopped; no file was written"
                              : text_format(a, "stopped; the same command resumes run %ld", s->run);
    guard *g = guard_begin(a, stopped);
    int signal = 0;
    bool fine = schedule_run(&signal, &jobs, err) && w.stored;
    layout_clear_work(s->state);
    fine = fine && leave(&w, process_clock() - began, signal == 0);
    int late = guard_end(g);
    signal = signal ? signal : late;
    return fine && (signal == 0 || error_set(err, STATUS_SIGNAL + signal, "%s", stopped));
}
