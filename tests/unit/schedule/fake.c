#include "fake.h"

#include <string.h>

#include "schedule/sweep.h"
#include "unit.h"

typedef struct {
    uv_timer_t timer;
    fake *owner;
    job *work;
} pending;

fake fake_new(arena *a)
{
    return (fake){.a = a, .state = unit_folder(a), .slots = 1};
}

bool fake_mentions(const job *work, const char *text)
{
    return strstr(document_dump(work->a, work->description), text);
}

task_answer *fake_answer(arena *a, task_answer made)
{
    return memcpy(arena_alloc(a, 1, sizeof made), &made, sizeof made);
}

task_answer *fake_outcome(arena *a, cause why, bool gcc_accepted)
{
    result r = why == CAUSE_NONE ? (result){.verdict = VERDICT_PASS}
                                 : result_from_cause(why, "evidence", "advice");
    r.stage = STAGE_BUILD;
    return fake_answer(a, (task_answer){.outcome = {.result = r,
                                                    .reading = document_own(a, json_object()),
                                                    .gcc_accepted = gcc_accepted}});
}

static task_answer *good_answer(const job *work)
{
    const char *version = document_text(work->description, "version");
    return work->kind == TASK_BUILD
               ? fake_outcome(work->a, CAUSE_NONE, true)
               : fake_answer(
                     work->a,
                     (task_answer){.toolchain = {.kind = document_text(work->description, "kind"),
                                                 .version = version,
                                                 .fingerprint = version}});
}

static void on_closed(uv_handle_t *handle)
{
    const pending *p = handle->data;
    const task_answer *answer = p->owner->answer ? p->owner->answer(p->owner, p->work) : NULL;
    p->owner->running -= p->work->kind != TASK_PROVIDE;
    p->work->done(p->work, answer_to_json(p->work->a, answer ? answer : good_answer(p->work)));
}

static void on_due(uv_timer_t *timer)
{
    uv_close((uv_handle_t *)timer, on_closed);
}

static bool start(void *context, uv_loop_t *loop, job *work, error *err)
{
    fake *f = context;
    if (++f->started == f->refuse_start) {
        return error_set(err, STATUS_NO_ANSWER, "no more processes");
    }
    f->of_kind[work->kind]++;
    if (work->kind == TASK_BUILD) {
        text_list_add(
            f->a, &f->builds,
            text_replace(f->a, document_text(work->description, "cell"), "gcc12-cuda12.4-", ""));
    }
    f->running += work->kind != TASK_PROVIDE;
    f->most_running = f->running > f->most_running ? f->running : f->most_running;
    pending *p = arena_alloc(f->a, 1, sizeof *p);
    *p = (pending){.owner = f, .work = work};
    uv_timer_init(loop, &p->timer);
    p->timer.data = p;
    return uv_timer_start(&p->timer, on_due, 1, 0) == 0;
}

static void stop(void *context, job *work, bool now)
{
    (void)context;
    (void)work;
    (void)now;
}

const char *fake_sweep(fake *f, const char *axes)
{
    arena *a = f->a;
    const char *text = text_format(a, "source: .\nbuild: {command: 'x%s'}\nmatrix: {%s}\n",
                                   strstr(axes, "mode") ? " ${matrix.mode}" : "", axes);
    matrix m;
    grid g;
    const source pinned = {
        .url = "/x", .ref = "HEAD", .kind = SOURCE_FOLDER, .tree = "1", .subdir = ""};
    run_start begun;
    store *s = store_open(a, f->state, true, &f->err);
    assert_true(
        s && matrix_parse(&m, a, "m.yaml", text, strlen(text), &f->err) &&
        matrix_expand(&g, a, &m, &(matrix_offer){0}, &f->err) &&
        store_start_run(
            &begun, a, s,
            &(run_subject){.matrix = &m, .grid = &g, .source = &pinned, .isolate = f->isolate},
            &f->err));
    f->finished = sweep_run(&(sweep){.matrix = &m,
                                     .grid = &g,
                                     .source = &pinned,
                                     .open = begun.open,
                                     .store = s,
                                     .run = begun.number,
                                     .state = f->state,
                                     .slots = f->slots,
                                     .rebuild = f->rebuild,
                                     .fail_fast = f->fail_fast,
                                     .isolate = f->isolate,
                                     .executor = {.start = start, .stop = stop, .context = f}},
                            &f->err);
    error err;
    f->run = store_read_run(a, s, 0, NULL, &err);

    text_list words = {0};
    EACH(c, &f->run->cells) {
        const char *why = cause_name(c->result.cause);
        text_list_add(a, &words, why ? why : verdict_name(c->result.verdict));
    }
    return text_list_join(a, &words, " ");
}
