/* Turns waiting jobs into arrays, asks Slurm what has become of their tasks, and judges their ends.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "executor/slurm_internal.h"

/* Turns waiting tickets into job arrays. */

enum {
    LONGEST_PAUSE = 6 /* in polls, after refusals */
};

static bool is_waiting(const ticket *t)
{
    return t->work && !t->name;
}

static bool are_alike(const ticket *one, const ticket *other)
{
    return one->work->demand.gpu == other->work->demand.gpu &&
           memcmp(&one->order.limits, &other->order.limits, sizeof(slurm_limits)) == 0;
}

static size_t count_queued(const slurm *s)
{
    size_t count = 0;
    for (const ticket *t = s->tickets; t; t = t->next) {
        count += t->name && !t->submitting && !t->ended;
    }
    return count;
}

static ticket *next_submitting(const slurm *s)
{
    ticket *t = s->tickets;
    while (t && !(t->submitting && t->work)) {
        t = t->next;
    }
    return t;
}

/* Where more was refused to a task that hit a limit, that limit is what went wrong. */
static void fail_array(slurm *s, const result *why)
{
    for (ticket *t; !s->stopping && (t = next_submitting(s));) {
        result r = t->setback.evidence ? t->setback : *why;
        r.evidence = t->setback.evidence
                         ? text_format(t->a, "%s; then %s", t->setback.evidence, why->evidence)
                         : why->evidence;
        ticket_fail(s, t, &r);
    }
}

/* The array may have been accepted all the same, but its tasks will find no orders. It is tried
 * again at half the size, since a limit on a user's jobs counts every task. */
static void try_later(slurm *s, const char *said)
{
    double now = process_clock();
    double poll_s = (double)s->setup.settings->poll_s;
    long size = 0;
    for (ticket *t; (t = next_submitting(s)); size++) {
        ticket_withdraw(s, t);
    }
    if (s->refused_since == 0) {
        slurm_say(s, "%s; trying again", said);
    }
    s->refused_since = s->refused_since == 0 || count_queued(s) > 0 ? now : s->refused_since;
    s->array_size = MAX(size / 2, 1);
    s->submit_at = now + MIN(poll_s + (now - s->refused_since) / 2, LONGEST_PAUSE * poll_s);
}

static void on_submitted(void *context, int code, const char *output)
{
    SCOPED_ARENA(a);
    slurm *s = context;
    s->loose_ends |= code != 0;
    if (!slurm_command_ended(s)) {
        return;
    }
    const char *said = slurm_quote(a, output);
    bool patient =
        s->refused_since == 0 || count_queued(s) > 0 ||
        process_clock() - s->refused_since < (double)(SLURM_PATIENCE * s->setup.settings->poll_s);
    if (code == 0) {
        for (ticket *t = s->tickets; t; t = t->next) {
            t->submitting = false;
        }
        s->refused_since = 0;
        s->array_size = MIN(2 * s->array_size, s->cluster.array_size);
    } else if (patient && slurm_may_relent(output)) {
        try_later(s, said);
    } else {
        result why = result_from_cause(
            CAUSE_WORKER_LOST, text_format(a, "Slurm did not take the task: %s", said),
            "Set `slurm` in the matrix file to what the cluster allows, then run again.");
        s->array_size = s->cluster.array_size;
        fail_array(s, &why);
    }
}

/* Returns how many tickets it took, all of which are then being submitted. */
static size_t gather(const slurm *s, const ticket *first, size_t most)
{
    size_t count = 0;
    for (ticket *t = s->tickets; t && count < most; t = t->next) {
        if (is_waiting(t) && are_alike(t, first)) {
            t->submitting = true;
            t->order.index = (long)count++;
        }
    }
    return count;
}

static const char *write_array(const slurm *s, arena *a, error *err)
{
    const char *array = spool_new_array(a, s->spool, err);
    for (ticket *t = s->tickets; t && array; t = t->next) {
        if (t->submitting) {
            t->order.array = text_copy(t->a, array);
            t->name = spool_task_name(t->a, &t->order);
            array = spool_write_order(s->spool, &t->order, t->work, err) ? array : NULL;
        }
    }
    return array ? path_join(a, s->spool, array) : NULL;
}

void slurm_submit(slurm *s)
{
    SCOPED_ARENA(a);
    const ticket *first = NULL;
    size_t waiting = 0;
    for (const ticket *t = s->tickets; t; t = t->next) {
        first = !first && is_waiting(t) ? t : first;
        waiting += is_waiting(t);
    }
    size_t queued = count_queued(s);
    if (!first || queued >= s->setup.jobs) {
        return;
    }
    size_t count = gather(s, first, MIN(s->setup.jobs - queued, (size_t)s->array_size));
    /* The pause lets jobs collect into arrays. Those that did not fit need not wait for it. */
    s->submit_at = count < waiting ? 0 : process_clock() + (double)s->setup.settings->poll_s / 2;
    error err;
    const char *folder = write_array(s, a, &err);
    if (!folder) {
        result why = result_from_error(a, &err, CAUSE_WORKER_LOST);
        fail_array(s, &why);
        return;
    }
    process_spec spec =
        slurm_submit_command(a, &s->cluster, &s->cluster.places[first->work->demand.gpu],
                             &first->order.limits, folder, count);
    slurm_command(s, &spec, on_submitted);
}

/* What an attempt's end means. Only an outcome file can give a cell a verdict other than `error`,
 * but Slurm can discredit one: a compiler that it killed looks like a compiler that failed. */

/* NULL also while the file's content has not arrived here. */
static const json_t *read_outcome(const slurm *s, arena *a, const ticket *t)
{
    error absent;
    const json_t *found = document_read(a, spool_outcome_path(a, s->spool, &t->order), &absent);
    return json_is_object(json_object_get(found, "answer")) ? found : NULL;
}

/* No signal can turn a failure into a proof. */
static bool passes(arena *a, const json_t *found)
{
    return answer_from_json(a, json_object_get(found, "answer")).outcome.result.verdict ==
           VERDICT_PASS;
}

/* Gives the job the log of the task's last start, and what Slurm had to say. */
static void keep_log(const slurm *s, const ticket *t)
{
    SCOPED_ARENA(a);
    const char *kept = t->work->log;
    long restart = t->order.attempts - t->order.attempt;
    while (restart > 0 && !path_exists(spool_log_path(a, &t->order, restart))) {
        restart--;
    }
    const char *own = spool_log_path(a, &t->order, restart);
    unlink(kept);
    if (link(own, kept) != 0) {
        rename(own, kept);
    }
    const char *said = spool_read_output(a, s->spool, &t->order);
    int log = *said ? open(kept, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    if (log >= 0) {
        file_put(log, said, strlen(said));
        close(log);
    }
}

static void accept_outcome(slurm *s, ticket *t, const json_t *found)
{
    keep_log(s, t);
    ticket_answer(s, t, json_object_get(found, "answer"));
}

static void accept_pass(slurm *s, ticket *t, const json_t *found)
{
    slurm_limits_learn(&s->cluster.places[t->work->demand.gpu], &t->order.limits, &t->work->demand);
    accept_outcome(s, t, found);
}

void slurm_collect(slurm *s)
{
    SCOPED_ARENA(a);
    /* Listing the folder also makes NFS look at it afresh. */
    text_list names = folder_list(a, path_join(a, s->spool, SPOOL_OUTCOMES));
    for (ticket *t = s->tickets, *next = NULL; t && !s->stopping && !s->finishing; t = next) {
        next = t->next;
        if (!t->work || !t->name || t->peeked || !text_list_has(&names, t->name)) {
            continue;
        }
        const json_t *found = read_outcome(s, a, t);
        t->peeked = found;
        if (found && passes(a, found)) {
            accept_pass(s, t, found);
        }
    }
}

/* The trouble of the node's, if any, that an outcome tells of. */
static result setback_in(const ticket *t, const json_t *reply)
{
    const task_answer made = answer_from_json(t->a, reply);
    cause why = made.outcome.result.cause;
    return why == CAUSE_OUT_OF_MEMORY || why == CAUSE_WORKER_LOST ? made.outcome.result
                                                                  : made.failure;
}

static result setback_of(const ticket *t, slurm_fate fate, const slurm_row *row, const char *said)
{
    arena *a = t->a;
    const char *which = row ? text_format(a, "Slurm task %s", row->id) : "its Slurm task";
    if (fate == SLURM_OUT_OF_MEMORY) {
        return result_from_cause(CAUSE_OUT_OF_MEMORY,
                                 text_format(a, "%s needed more than its %ld MB of memory", which,
                                             t->order.limits.memory_mb),
                                 "Raise slurm.memory, or lower slurm.cores.");
    }
    if (fate == SLURM_OUT_OF_TIME) {
        return result_from_cause(
            CAUSE_TIMEOUT,
            text_format(a, "%s reached its time limit of %s", which,
                        text_duration(a, 60.0 * (double)t->order.limits.minutes)),
            "Raise slurm.time or slurm.cores, or use a partition that allows more time.");
    }
    if (row && row->waiting) {
        return result_from_cause(
            CAUSE_WORKER_LOST, text_format(a, "%s cannot start: %s", which, row->reason),
            "Set `slurm` in the matrix file to what the cluster allows, then run again.");
    }
    const char *how = row ? text_format(a, "ended as %s", row->state) : "is gone";
    return result_from_cause(
        CAUSE_WORKER_LOST,
        text_format(a, "%s %s and left no outcome%s%s", which, how, *said ? ": " : "",
                    slurm_quote(a, said)),
        *said ? "Nothing was learned about this cell. Run again."
              : "See that every node has cusweep and the state folder at the same paths as this "
                "host, then run again.");
}

/* Sets the limits of the next attempt, and returns whether there is to be one. */
static bool prepare_retry(const slurm *s, ticket *t, slurm_fate fate, long next_attempt)
{
    const slurm_place *place = &s->cluster.places[t->work->demand.gpu];
    if (next_attempt > t->order.attempts || fate == SLURM_STUCK) {
        return false;
    }
    if (fate == SLURM_OUT_OF_TIME) {
        return slurm_limits_more_time(&t->order.limits, place, &t->work->demand,
                                      next_attempt == t->order.attempts) ||
               t->work->demand.resumable;
    }
    return t->setback.cause != CAUSE_OUT_OF_MEMORY ||
           slurm_limits_more_memory(&t->order.limits, place);
}

static void retry(slurm *s, ticket *t, long next_attempt)
{
    const slurm_limits *limits = &t->order.limits;
    const char *more = t->setback.cause == CAUSE_OUT_OF_MEMORY
                           ? text_format(t->a, " with %ld MB", limits->memory_mb)
                       : t->setback.cause == CAUSE_TIMEOUT
                           ? text_format(t->a, " with %ld minutes", limits->minutes)
                           : "";
    slurm_say(s, "%s: %s; trying again%s", t->work->name, t->setback.evidence, more);
    ticket_withdraw(s, t);
    t->order.attempt = next_attempt;
}

/* Answers the job of a task that has ended, or has it tried again. `row` may be NULL. */
static void slurm_judge(slurm *s, ticket *t, const slurm_row *row)
{
    SCOPED_ARENA(a);
    const json_t *found = read_outcome(s, a, t);
    if (found && passes(a, found)) {
        accept_pass(s, t, found);
        return;
    }
    const char *said = spool_read_output(a, s->spool, &t->order);
    slurm_fate fate = slurm_read_ending(row ? row->fate : SLURM_COMPLETED, said);
    if (fate == SLURM_COMPLETED && !found &&
        process_clock() - t->ended_at < (double)s->setup.lag_s) {
        return;
    }
    bool trusted = found && fate == SLURM_COMPLETED;
    t->setback =
        trusted ? setback_in(t, json_object_get(found, "answer")) : setback_of(t, fate, row, said);
    s->loose_ends |= !trusted;
    long next_attempt = t->order.attempt + (long)document_number(found, "restart") + 1;
    if (t->setback.evidence && prepare_retry(s, t, fate, next_attempt)) {
        keep_log(s, t);
        retry(s, t, next_attempt);
    } else if (trusted &&
               !answer_from_json(t->a, json_object_get(found, "answer")).failure.verdict) {
        accept_outcome(s, t, found);
    } else {
        keep_log(s, t);
        ticket_fail(s, t, &t->setback);
    }
}

/* Asks Slurm what has become of the tasks. */

static bool is_watched(const ticket *t)
{
    return t->name && !t->submitting;
}

static void on_strays_cancelled(void *context, int code, const char *output)
{
    (void)code;
    (void)output;
    slurm_command_ended(context);
}

/* One that was alive at two polls is not just a task on its way out. */
static void cancel_strays(slurm *s, arena *a, const slurm_rows *rows, const json_t *known)
{
    const json_t *before = document_own(a, s->strays);
    s->strays = json_object();
    text_list ids = {0};
    for (const slurm_row *row = rows->items; row < rows->items + rows->count; row++) {
        bool in_queue =
            row->waiting || (row->fate == SLURM_ALIVE && !text_equal(row->state, "COMPLETING"));
        if (in_queue && !json_object_get(known, row->name)) {
            json_object_set_new(s->strays, row->id, json_true());
            text_list_add_all(a, &ids, json_object_get(before, row->id) ? row->id : NULL, NULL);
        }
    }
    if (ids.count > 0) {
        process_spec spec = slurm_cancel_command(a, &s->cluster, &ids);
        slurm_command(s, &spec, on_strays_cancelled);
    }
}

/* Waiting for one's turn is no news. */
static void tell_reason(const slurm *s, const slurm_row *row)
{
    static const char *const usual[] = {"None", "Priority", "Resources", "BeginTime", NULL};
    if (row->waiting && !text_among(row->reason, usual) &&
        !json_object_get(s->reasons, row->reason)) {
        json_object_set_new_nocheck(s->reasons, row->reason, json_true());
        slurm_say(s, "task %s is waiting: %s", row->id, row->reason);
    }
}

static void review(slurm *s, arena *a, const slurm_rows *rows)
{
    json_t *positions = document_own(a, json_object());
    for (size_t i = 0; i < rows->count; i++) {
        json_object_set_new(positions, rows->items[i].name, json_integer((json_int_t)i));
    }
    json_t *known = document_own(a, json_object());
    for (ticket *t = s->tickets, *next = NULL; t && !s->stopping && !s->finishing; t = next) {
        next = t->next;
        if (!is_watched(t)) {
            continue;
        }
        json_object_set_new(known, t->name, json_true());
        const json_t *position = json_object_get(positions, t->name);
        const slurm_row *row = position ? &rows->items[json_integer_value(position)] : NULL;
        const slurm_place *place = &s->cluster.places[t->work ? t->work->demand.gpu : 0];
        bool ended = !row || slurm_has_ended(row, place->asked.partition);
        t->ended_at = ended && !t->ended ? process_clock() : t->ended_at;
        t->ended = ended;
        if (!ended) {
            tell_reason(s, row);
        } else if (t->work) {
            slurm_judge(s, t, row);
        }
    }
    if (!s->stopping && !s->finishing) {
        cancel_strays(s, a, rows, known);
    }
}

/* Tasks go on while the controller is away, so they are given up only after a long silence. */
static void on_polled(void *context, int code, const char *output)
{
    SCOPED_ARENA(a);
    slurm *s = context;
    if (!slurm_command_ended(s)) {
        return;
    }
    double now = process_clock();
    double poll_s = (double)s->setup.settings->poll_s;
    s->poll_at = now + poll_s;
    if (code != 0 && s->silent_since == 0) {
        slurm_say(s, "%s; waiting for it", slurm_quote(a, output));
        s->silent_since = now;
    }
    if (code == 0 || now - s->silent_since > SLURM_PATIENCE * poll_s) {
        s->silent_since = code == 0 ? 0 : s->silent_since;
        slurm_rows rows = slurm_read_queue(a, code == 0 ? output : "");
        review(s, a, &rows);
    }
}

void slurm_poll(slurm *s)
{
    SCOPED_ARENA(a);
    for (const ticket *t = s->tickets; t; t = t->next) {
        if (is_watched(t)) {
            process_spec spec = slurm_queue_command(a, &s->cluster);
            slurm_command(s, &spec, on_polled);
            return;
        }
    }
}
