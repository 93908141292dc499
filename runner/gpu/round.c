#include "gpu/round.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/layout.h"
#include "gpu/check.h"
#include "gpu/job.h"

#define LOOK_EVERY_S 1.0

enum {
    MOST_TIMEOUTS = 4 /* that one job asks a cluster's time for; it is started again if need be */
};

typedef struct {
    run_cell *cell;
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

static void keep(rounder *r, const cell_refs *changed)
{
    r->kept =
        r->kept && (changed->count == 0 || r->round->keep(r->round->context, changed, r->err));
}

static void take_result(rounder *r, candidate *c, const result *made)
{
    if (c->done) {
        return;
    }
    c->done = made->verdict != VERDICT_PENDING;
    if (c->done) {
        cell_note_check(c->cell, r->round->a, made);
        c->cell->log = text_copy(r->round->a, c->log);
        keep(r, &(cell_refs){&c->cell, 1});
        return;
    }
    EACH(note, &made->notes) {
        if (!text_list_has(&c->reasons, *note)) {
            text_list_add(r->a, &c->reasons, text_copy(r->a, *note));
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
        const result made = gpu_job_result(a, r->answers, index);
        if (r->round->s->executor.gpus == 0 || made.verdict == VERDICT_PASS) {
            take_result(r, r->sent.items[index], &made);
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
    json_t *checks = json_array();
    r->sent = (candidate_list){0};
    for (size_t i = 0; i < all->count; i++) {
        candidate *c = all->items[i];
        const gpu_check t = {c->cell->id, pairs_get(&c->cell->axes, "gencode"), c->cell->pack,
                             c->log};
        if (!c->done) {
            LIST_ADD(r->a, &r->sent, c);
            json_array_append_new(checks, record_to_json(&t, gpu_check_fields));
        }
    }
    return document_own(r->a,
                        gpu_job_describe(&(check_host){s->state, s->sandbox, r->round->foreign},
                                         checks, r->answers));
}

static void take_answer(rounder *r, const json_t *reply)
{
    const result failure = answer_from_json(r->a, reply).failure;
    for (size_t i = 0; i < r->sent.count; i++) {
        const json_t *given = json_array_get(json_object_get(reply, "results"), i);
        result made;
        record_from_json(&made, r->a, given, result_fields);
        take_result(r, r->sent.items[i], &made);
        if (!json_is_object(given) && !r->sent.items[i]->done) {
            r->sent.items[i]->lost =
                failure.verdict ? failure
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
    side_job work = {.name = "check.gpu",
                     .command = GPU_JOB_COMMAND,
                     .description = describe(r, all),
                     .gpu = gpu,
                     .log =
                         text_format(r->a, "%s/logs/%ld/check-gpu-%zu.log", s.state, s.run, gpu)};
    work.timeout_s =
        r->round->timeout_s * (long)(r->sent.count < MOST_TIMEOUTS ? r->sent.count : MOST_TIMEOUTS);
    error why;
    bool ended =
        r->sent.count == 0 || (folder_remove(r->answers, &why) && folder_make(r->answers, &why) &&
                               side_jobs_run(&work, 1, r->a, &s, &why));
    look(r);
    if (ended) {
        take_answer(r, work.reply);
    } else if (r->kept) {
        *r->err = why;
    }
    folder_remove(r->answers, &why);
    rmdir(path_parent(r->a, r->answers));
    return ended && r->kept;
}

static void settle_the_rest(rounder *r, const candidate_list *all)
{
    cell_refs changed = {0};
    for (size_t i = 0; i < all->count; i++) {
        candidate *c = all->items[i];
        if (!c->done && c->lost.verdict == VERDICT_ERROR) {
            cell_note_check(c->cell, r->round->a, &c->lost);
            keep(r, &(cell_refs){&c->cell, 1});
        } else if (!c->done && c->cell->result.stage != STAGE_GPU) {
            cell_note_check(c->cell, r->round->a, &(result){.notes = c->reasons});
            LIST_ADD(r->a, &changed, c->cell);
        }
    }
    keep(r, &changed);
}

bool gpu_round_run(const gpu_round *round, error *err)
{
    SCOPED_ARENA(a);
    rounder r = {.a = a, .round = round, .kept = true, .err = err};
    candidate_list all = {0};
    EACH(row, round->cells) {
        if (row->pack) {
            candidate *c = arena_alloc(a, 1, sizeof *c);
            *c = (candidate){.cell = row,
                             .log = text_format(a, "logs/%ld/%s.gpu.log", round->s->run, row->id)};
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
