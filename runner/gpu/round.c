#include "gpu/round.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/layout.h"
#include "build/keep.h"
#include "gpu/job.h"
#include "schedule/errand.h"

#define NOTE_PREFIX "check.gpu: "
#define LOOK_EVERY_S 1.0

enum {
    MOST_TIMEOUTS = 4 /* that one job asks a cluster's time for; it is started again if need be */
};

typedef struct {
    json_t *row;
    const char *log;
    text_list reasons; /* why it was not run */
    result lost;       /* of a job that might have run it */
    bool done;
} candidate;

typedef struct {
    candidate **items;
    size_t count;
} candidate_list;

typedef struct {
    arena *a;
    const gpu_round *round;
    candidate_list sent; /* with the current job */
    const char *answers;
    double looked;
    bool kept;
    error *err;
} rounder;

/* Replaces what earlier checks noted. */
static void set_notes(json_t *row, bool ran, const text_list *said)
{
    SCOPED_ARENA(a);
    text_list old = document_texts(a, row, "notes");
    text_list notes = {0};
    for (size_t i = 0; i < old.count; i++) {
        if (!text_starts(old.items[i], KEEP_NOTE) && !text_starts(old.items[i], NOTE_PREFIX)) {
            text_list_add(a, &notes, old.items[i]);
        }
    }
    text_list_add_all(a, &notes, ran ? NULL : KEEP_NOTE, NULL);
    for (size_t i = 0; i < said->count; i++) {
        text_list_add(a, &notes, text_format(a, NOTE_PREFIX "%s", said->items[i]));
    }
    json_object_set_new(row, "notes", document_strings(&notes));
}

static void apply(json_t *row, const result *r, const char *log)
{
    static const char *const keys[] = {"verdict", "cause", "evidence", "advice", "line"};
    json_t *made = result_to_json(r);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        json_object_set(row, keys[i], json_object_get(made, keys[i]));
    }
    json_decref(made);
    document_set_text(row, "stage", "gpu");
    if (log) {
        document_set_text(row, "log", log);
    }
    set_notes(row, true, &r->notes);
}

static void keep(rounder *r, json_t *changed)
{
    r->kept = r->kept &&
              (json_array_size(changed) == 0 || r->round->keep(r->round->context, changed, r->err));
    json_decref(changed);
}

static void take_result(rounder *r, candidate *c, const json_t *answer)
{
    if (c->done || !json_is_object(answer)) {
        return;
    }
    SCOPED_ARENA(a);
    result made = result_from_json(a, answer);
    c->done = made.verdict != VERDICT_PENDING;
    if (c->done) {
        apply(c->row, &made, c->log);
        keep(r, json_pack("[O]", c->row));
        return;
    }
    for (size_t i = 0; i < made.notes.count; i++) {
        if (!text_list_has(&c->reasons, made.notes.items[i])) {
            text_list_add(r->a, &c->reasons, text_copy(r->a, made.notes.items[i]));
        }
    }
}

static void look(rounder *r)
{
    SCOPED_ARENA(a);
    text_list names = folder_list(a, r->answers);
    for (size_t i = 0; i < names.count; i++) {
        size_t index = strtoul(names.items[i], NULL, 10);
        if (index >= r->sent.count || r->sent.items[index]->done) {
            continue;
        }
        /* A check that a cluster has killed looks like one that failed, so there the rest waits for
         * the job's answer. */
        const json_t *made = gpu_job_result(a, r->answers, index);
        if (r->round->s->executor.gpus == 0 || gpu_job_passed(made)) {
            take_result(r, r->sent.items[index], made);
        }
    }
    r->looked = process_clock();
}

static void tick(void *context)
{
    rounder *r = context;
    if (process_clock() - r->looked >= LOOK_EVERY_S) {
        look(r);
    }
}

static json_t *describe(rounder *r, const candidate_list *all)
{
    const sweep *s = r->round->s;
    json_t *trials = json_array();
    r->sent = (candidate_list){0};
    for (size_t i = 0; i < all->count; i++) {
        candidate *c = all->items[i];
        const trial t = {document_text(c->row, "id"),
                         document_text(json_object_get(c->row, "axes"), "gencode"),
                         document_text(c->row, "pack"), c->log};
        if (!c->done) {
            LIST_ADD(r->a, &r->sent, c);
            json_array_append_new(trials, document_from_record(&t, trial_fields));
        }
    }
    return document_own(r->a, gpu_job_describe(&(venue){s->state, s->sandbox, r->round->foreign},
                                               trials, r->answers));
}

static void take_answer(rounder *r, const json_t *answer)
{
    const json_t *failure = json_object_get(answer, "failure");
    for (size_t i = 0; i < r->sent.count; i++) {
        const json_t *made = json_array_get(json_object_get(answer, "results"), i);
        take_result(r, r->sent.items[i], made);
        if (!json_is_object(made) && !r->sent.items[i]->done) {
            r->sent.items[i]->lost =
                failure ? result_from_json(r->a, failure)
                        : result_from_cause(CAUSE_WORKER_LOST, "the check left no outcome",
                                            "Run again.");
        }
    }
}

static bool send_job(rounder *r, const candidate_list *all, size_t gpu)
{
    sweep s = *r->round->s;
    s.watcher = &(sweep_watcher){.tick = tick, .context = r};
    r->answers =
        layout_work(r->a, s.state, text_format(r->a, "checks-%ld-%zu", (long)getpid(), gpu));
    errand work = {.name = "check.gpu",
                   .command = GPU_JOB_COMMAND,
                   .description = describe(r, all),
                   .gpu = gpu,
                   .log = text_format(r->a, "%s/logs/%ld/check-gpu-%zu.log", s.state, s.run, gpu)};
    work.timeout_s =
        r->round->timeout_s * (long)(r->sent.count < MOST_TIMEOUTS ? r->sent.count : MOST_TIMEOUTS);
    error why;
    bool ended =
        r->sent.count == 0 || (folder_remove(r->answers, &why) && folder_make(r->answers, &why) &&
                               errands_run(&work, 1, r->a, &s, &why));
    look(r);
    if (ended) {
        take_answer(r, work.answer);
    } else if (r->kept) {
        *r->err = why;
    }
    folder_remove(r->answers, &why);
    rmdir(path_parent(r->a, r->answers));
    return ended && r->kept;
}

static void settle_the_rest(rounder *r, const candidate_list *all)
{
    json_t *changed = json_array();
    for (size_t i = 0; i < all->count; i++) {
        const candidate *c = all->items[i];
        if (!c->done && c->lost.verdict == VERDICT_ERROR) {
            apply(c->row, &c->lost, NULL);
            keep(r, json_pack("[O]", c->row));
        } else if (!c->done && !text_equal(document_text(c->row, "stage"), "gpu")) {
            set_notes(c->row, false, &c->reasons);
            json_array_append(changed, c->row);
        }
    }
    keep(r, changed);
}

bool gpu_round_run(const gpu_round *round, error *err)
{
    SCOPED_ARENA(a);
    rounder r = {.a = a, .round = round, .kept = true, .err = err};
    candidate_list all = {0};
    for (size_t i = 0; i < json_array_size(round->cells); i++) {
        json_t *row = json_array_get(round->cells, i);
        if (document_text(row, "pack")) {
            candidate *c = arena_alloc(a, 1, sizeof *c);
            *c = (candidate){.row = row,
                             .log = text_format(a, "logs/%ld/%s.gpu.log", round->s->run,
                                                document_text(row, "id"))};
            LIST_ADD(a, &all, c);
        }
    }
    /* One kind of GPU after the other, so that no cell is checked twice. */
    size_t kinds = round->s->executor.gpus;
    for (size_t gpu = kinds > 0; gpu <= kinds; gpu++) {
        if (!send_job(&r, &all, gpu)) {
            return false;
        }
    }
    settle_the_rest(&r, &all);
    return r.kept;
}
