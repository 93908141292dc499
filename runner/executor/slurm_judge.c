/* What an attempt's end means. Only an outcome file can give a cell a verdict other than `error`,
 * but Slurm can discredit one: a compiler that it killed looks like a compiler that failed. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/document.h"
#include "base/file.h"
#include "executor/slurm_internal.h"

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

void slurm_judge(slurm *s, ticket *t, const slurm_row *row)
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
