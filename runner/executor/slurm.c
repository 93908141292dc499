/* The executor's life: taking jobs, taking over an earlier scheduler's tasks, and cleaning up. */
#include "executor/slurm.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/layout.h"
#include "executor/slurm_internal.h"

enum {
    TICKS_PER_POLL = 10
};

void slurm_say(const slurm *s, const char *format, ...)
{
    char line[1024] = "slurm: ";
    va_list values;
    va_start(values, format);
    vsnprintf(line + strlen(line), sizeof line - strlen(line), format, values);
    va_end(values);
    s->setup.say(line);
}

static ticket *ticket_add(slurm *s)
{
    arena *a = arena_new();
    ticket **link = &s->tickets;
    while (*link) {
        link = &(*link)->next;
    }
    *link = arena_alloc(a, 1, sizeof **link);
    (*link)->a = a;
    return *link;
}

static void ticket_unlink(slurm *s, const ticket *t)
{
    ticket **link = &s->tickets;
    while (*link != t) {
        link = &(*link)->next;
    }
    *link = t->next;
}

void ticket_withdraw(const slurm *s, ticket *t)
{
    if (t->name) {
        spool_remove(s->spool, &t->order);
    }
    *t = (ticket){
        .a = t->a, .work = t->work, .order = t->order, .setback = t->setback, .next = t->next};
}

static void ticket_drop(slurm *s, ticket *t)
{
    ticket_unlink(s, t);
    ticket_withdraw(s, t);
    arena_free(t->a);
}

/* Its files go only once the verdicts are stored, so that a crash in between repeats no build. */
void ticket_answer(slurm *s, ticket *t, const json_t *reply)
{
    ticket_unlink(s, t);
    t->work->done(t->work, reply);
    ticket_withdraw(s, t);
    arena_free(t->a);
}

void ticket_fail(slurm *s, ticket *t, const result *why)
{
    error ignored;
    if (!path_exists(t->work->log) && folder_make(path_parent(t->a, t->work->log), &ignored)) {
        const char *line = text_format(t->a, "cusweep: %s\n", why->evidence);
        file_write(t->work->log, line, strlen(line), &ignored);
    }
    ticket_answer(s, t, answer_to_json(t->a, &(task_answer){.failure = *why}));
}

static void remove_spool(const slurm *s)
{
    SCOPED_ARENA(a);
    text_list names = folder_list(a, s->spool);
    for (size_t i = 0; i < names.count; i++) {
        error ignored;
        if (layout_matches(names.items[i], "@(" SPOOL_OUTCOMES "|" LAYOUT_SLURM_ARRAY ")")) {
            folder_remove(path_join(a, s->spool, names.items[i]), &ignored);
        }
    }
    /* It fails where the user keeps something there. */
    rmdir(s->spool);
}

/* Tasks that could not be cancelled keep their files, and the same command takes them over. */
static void on_cancelled(void *context, int code, const char *output)
{
    SCOPED_ARENA(a);
    slurm *s = context;
    if (code != 0) {
        slurm_say(s, "tasks may still be running (%s); `scancel --name=%s` ends them",
                  slurm_quote(a, output), s->cluster.job_name);
    }
    while (s->tickets) {
        s->tickets->name = code == 0 ? s->tickets->name : NULL;
        ticket_drop(s, s->tickets);
    }
    if (code == 0) {
        remove_spool(s);
    }
}

static void clean_up(slurm *s)
{
    SCOPED_ARENA(a);
    if (s->tickets || s->loose_ends) {
        process_spec spec = slurm_cancel_command(a, &s->cluster, &(text_list){0});
        capture_start(s->loop, &spec, on_cancelled, s);
    } else {
        remove_spool(s);
    }
}

void slurm_command(slurm *s, const process_spec *spec, capture_done *done)
{
    s->command = capture_start(s->loop, spec, done, s);
}

bool slurm_command_ended(slurm *s)
{
    s->command = NULL;
    if (s->finishing) {
        clean_up(s);
    }
    return !s->finishing && !s->stopping;
}

/* The tickets stay, without their jobs, for clean_up. */
static void release_jobs(slurm *s)
{
    for (ticket *t = s->tickets; t;) {
        job *work = t->work;
        if (!work) {
            t = t->next;
            continue;
        }
        t->work = NULL;
        /* Slurm may yet accept it after scancel has been, and then it must find no order. */
        if (t->submitting) {
            ticket_withdraw(s, t);
        }
        result why = result_from_cause(CAUSE_WORKER_LOST, "it was cancelled", "Run again.");
        work->done(work, answer_to_json(work->a, &(task_answer){.failure = why}));
        t = s->tickets;
    }
}

static void on_tick(uv_timer_t *timer)
{
    slurm *s = timer->data;
    if (s->stopping) {
        release_jobs(s);
        return;
    }
    slurm_collect(s);
    double now = process_clock();
    if (!s->command && !s->stopping && !s->finishing && now >= s->poll_at) {
        slurm_poll(s);
    }
    if (!s->command && !s->stopping && !s->finishing && now >= s->submit_at) {
        slurm_submit(s);
    }
}

static void tick_in(slurm *s, uint64_t first_ms)
{
    uv_timer_start(&s->timer, on_tick, first_ms,
                   (uint64_t)s->setup.settings->poll_s * 1000 / TICKS_PER_POLL);
}

static bool take_over(const slurm *s, job *work)
{
    for (ticket *t = s->tickets; t && work->key; t = t->next) {
        if (!t->work && text_equal(t->order.key, work->key)) {
            t->work = work;
            return true;
        }
    }
    return false;
}

static bool start(void *context, uv_loop_t *loop, job *work, error *err)
{
    slurm *s = context;
    if (!work->portable) {
        return s->local.start(s->local.context, loop, work, err);
    }
    if (!s->loop) {
        s->loop = loop;
        uv_timer_init(loop, &s->timer);
        s->timer.data = s;
        /* Jobs that become ready meanwhile join the first array. */
        tick_in(s, 200);
    }
    /* One from an interrupted attempt must not pass for this one's. */
    unlink(work->log);
    if (take_over(s, work)) {
        return true;
    }
    ticket *t = ticket_add(s);
    t->work = work;
    t->order = (slurm_order){
        .run = s->run,
        .key = text_copy(t->a, work->key),
        .command = text_copy(t->a, work->command),
        .log = text_copy(t->a, work->log),
        .attempt = 1,
        .attempts = s->setup.settings->attempts,
        .limits = slurm_limits_first(&s->cluster.places[work->demand.gpu], &work->demand),
        .alone = work->demand.alone,
        .largest_kb = work->demand.largest_kb,
        .scratch = s->setup.settings->scratch};
    return true;
}

/* The loop stops all its jobs or none. */
static void stop(void *context, job *work, bool now)
{
    slurm *s = context;
    if (!work->portable) {
        s->local.stop(s->local.context, work, now);
    } else if (!s->stopping) {
        s->stopping = true;
        tick_in(s, 0);
    }
}

static void recover_array(slurm *s, json_t *under_way, const char *array)
{
    SCOPED_ARENA(a);
    text_list files = folder_list(a, path_join(a, s->spool, array));
    for (size_t i = 0; i < files.count; i++) {
        if (!text_ends(files.items[i], ".json")) {
            continue;
        }
        ticket *t = ticket_add(s);
        t->order = (slurm_order){.array = text_copy(t->a, array),
                                 .index = strtol(files.items[i], NULL, 10)};
        error ignored;
        const json_t *document = spool_read_order(&t->order, t->a, s->spool, &ignored);
        t->name = document ? spool_task_name(t->a, &t->order) : NULL;
        const char *id = document_text(json_object_get(document, "description"), "cell");
        if (document && t->order.run == s->run && t->order.key) {
            json_object_set_new(under_way, id ? id : t->order.key, json_true());
        } else {
            ticket_drop(s, t);
        }
    }
}

static void forget(json_t **set)
{
    json_decref(*set);
    *set = json_object();
}

static const json_t *resume(void *context, arena *a, long run)
{
    slurm *s = context;
    forget(&s->strays);
    forget(&s->reasons);
    *s = (slurm){.setup = s->setup,
                 .cluster = s->cluster,
                 .local = s->local,
                 .spool = s->spool,
                 .strays = s->strays,
                 .reasons = s->reasons,
                 .run = run,
                 .loose_ends = path_exists(s->spool),
                 .array_size = s->cluster.array_size};
    json_t *under_way = document_own(a, json_object());
    text_list arrays = folder_list(a, s->spool);
    for (size_t i = 0; i < arrays.count; i++) {
        if (layout_matches(arrays.items[i], LAYOUT_SLURM_ARRAY)) {
            recover_array(s, under_way, arrays.items[i]);
        }
    }
    size_t count = json_object_size(under_way);
    if (count > 0) {
        slurm_say(s, "reattaching to %zu %s", count, count == 1 ? "task" : "tasks");
    }
    return under_way;
}

static void finish(void *context, uv_loop_t *loop)
{
    slurm *s = context;
    if (s->loop) {
        uv_close((uv_handle_t *)&s->timer, NULL);
    }
    s->loop = loop;
    s->finishing = true;
    if (s->command) {
        capture_give_up(s->command);
    } else {
        clean_up(s);
    }
}

static void release(void *context)
{
    slurm *s = context;
    json_decref(s->strays);
    json_decref(s->reasons);
}

bool slurm_left_behind(const char *state)
{
    SCOPED_ARENA(a);
    return path_exists(path_join(a, state, SPOOL_FOLDER));
}

bool executor_slurm(executor *out, arena *a, const slurm_setup *setup, error *err)
{
    slurm *s = arena_alloc(a, 1, sizeof *s);
    *s = (slurm){.setup = *setup,
                 .local = executor_local(a),
                 .spool = path_join(a, setup->state, SPOOL_FOLDER)};
    arena_defer(a, release, s);
    *out = (executor){.start = start,
                      .stop = stop,
                      .context = s,
                      .local_slots = setup->local_slots,
                      .gpus = setup->settings->count - 1,
                      .resume = resume,
                      .finish = finish};
    return slurm_cluster_open(&s->cluster, a, setup, err);
}
