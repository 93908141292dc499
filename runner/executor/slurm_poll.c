/* Asks Slurm what has become of the tasks. */
#include <string.h>

#include "base/document.h"
#include "executor/slurm_internal.h"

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
