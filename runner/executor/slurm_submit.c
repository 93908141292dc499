/* Turns waiting tickets into job arrays. */
#include <string.h>
#include <sys/param.h>

#include "base/file.h"
#include "executor/slurm_internal.h"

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
