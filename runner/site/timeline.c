#include "site/timeline.h"

#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "report/report.h"
#include "site/data.h"
#include "store/outline.h"

/* Besides the tagged runs, the latest ones have pages: as many as stay within both limits. */
enum {
    RECENT_RUNS = 100,
    RECENT_CELLS = 10000
};

typedef struct {
    arena *a;
    json_t *roster, *positions;
    text_list *ids; /* of the roster */
    size_t next;    /* most runs have the cells of the one before, in the same order */
    buffer verdicts;
    size_t required, broken, open;
} scan;

static size_t position_of(scan *s, const char *id)
{
    if (s->next < s->ids->count && strcmp(s->ids->items[s->next], id) == 0) {
        return s->next;
    }
    size_t at = document_position(s->positions, id);
    if (at == s->ids->count) {
        text_list_add(s->a, s->ids, text_copy(s->a, id));
        json_array_append_new(s->roster, json_pack("{so}", "id", document_string(id)));
    }
    return at;
}

static void note_cell(void *context, const cell_outline *c)
{
    scan *s = context;
    size_t at = position_of(s, c->id);
    s->next = at + 1;
    while (s->verdicts.size <= at) {
        buffer_add(s->a, &s->verdicts, " ", 1);
    }
    s->verdicts.data[at] = (char)('0' + c->verdict);
    bool required = verdict_is_required(c->verdict, c->need);
    s->required += required;
    s->broken += verdict_breaks(c->verdict, c->need);
    s->open += required && c->verdict != VERDICT_PASS;
}

/* Gives their axes to the cells of the roster from `first` on, which this run has brought. */
static bool place_newcomers(const scan *s, size_t first, store *from, long run, error *err)
{
    SCOPED_ARENA(a);
    if (first == json_array_size(s->roster)) {
        return true;
    }
    const json_t *rows = store_outline_axes(a, from, run, err);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        json_int_t at = json_integer_value(json_object_get(s->positions, document_text(row, "id")));
        if ((size_t)at >= first) {
            json_array_set(s->roster, (size_t)at, row);
        }
    }
    return rows;
}

static bool read_cells(moment *m, scan s, store *from, error *err)
{
    size_t known = json_array_size(s.roster);
    bool read = store_outline_cells(from, m->number, note_cell, &s, err) &&
                place_newcomers(&s, known, from, m->number, err);
    m->verdicts = buffer_text(&s.verdicts);
    m->status = s.broken ? STATUS_FAILED : s.open || !s.required ? STATUS_NO_ANSWER : STATUS_OK;
    return read;
}

/* Takes over what the present site knows. Returns whether that is anything. */
static bool recall(timeline *t, const json_t *old, long front)
{
    SCOPED_ARENA(a);
    const json_t *runs = json_object_get(old, "runs");
    json_t *by_stamp = document_own(a, json_object());
    for (size_t i = 0; i < json_array_size(runs); i++) {
        json_object_set(by_stamp, document_text(json_array_get(runs, i), "stamp"),
                        json_array_get(runs, i));
    }
    bool any = false;
    for (moment *m = t->items; m < t->items + t->count; m++) {
        const json_t *known = m->number == front ? NULL : json_object_get(by_stamp, m->stamp);
        m->verdicts = document_text(known, "verdicts");
        m->status = (status)document_number(known, "status");
        any = any || m->verdicts;
    }
    return any;
}

static bool read_verdicts(timeline *t, arena *a, store *s, const draft *d, long front)
{
    const json_t *old = draft_recall(a, d, text_format(a, "%shistory.js", t->home));
    t->roster =
        recall(t, old, front) ? json_object_get(old, "cells") : document_own(a, json_array());
    text_list ids = {0};
    scan start = {
        .a = a, .roster = t->roster, .ids = &ids, .positions = document_own(a, json_object())};
    for (size_t i = 0; i < json_array_size(t->roster); i++) {
        const char *id = document_text(json_array_get(t->roster, i), "id");
        document_position(start.positions, id);
        text_list_add(a, &ids, text_copy(a, id));
    }
    for (moment *m = t->items; m < t->items + t->count; m++) {
        if (!m->verdicts && !read_cells(m, start, s, d->err)) {
            return false;
        }
    }
    return true;
}

/* A change is against `last`: each cell's last verdict other than error and pending. */
static void count_run(moment *m, char *last, size_t size)
{
    for (size_t i = 0; i < size && m->verdicts[i]; i++) {
        int digit = m->verdicts[i] - '0';
        if (digit < 0 || digit >= VERDICT_COUNT) {
            continue;
        }
        verdict v = (verdict)digit;
        verdict was = (verdict)last[i];
        m->cells++;
        m->counts[v]++;
        if (v != VERDICT_PENDING && v != VERDICT_ERROR) {
            m->regressed += was == VERDICT_PASS && v != VERDICT_PASS;
            m->fixed += v == VERDICT_PASS && was != v && was != VERDICT_PENDING;
            last[i] = (char)v;
        }
    }
}

/* A branch starts from the verdicts that the file's own ref has then. */
static void count_verdicts(timeline *t)
{
    SCOPED_ARENA(a);
    size_t size = json_array_size(t->roster);
    json_t *positions = document_own(a, json_pack("{si}", "", 0));
    char **lasts = arena_alloc(a, t->count + 1, sizeof *lasts);
    lasts[0] = arena_alloc(a, size + 1, 1);
    for (moment *m = t->items; m < t->items + t->count; m++) {
        char **last = &lasts[document_position(positions, m->aside ? m->branch : "")];
        *last = *last ? *last : memcpy(arena_alloc(a, size + 1, 1), lasts[0], size);
        count_run(m, *last, size);
    }
}

static size_t decided(const moment *m)
{
    return m->cells - m->counts[VERDICT_PENDING] - m->counts[VERDICT_ERROR];
}

static int highest_first(const void *left, const void *right)
{
    return strverscmp(((const release *)right)->name, ((const release *)left)->name);
}

static void find_tags(timeline *t, arena *a)
{
    json_t *positions = document_own(a, json_object());
    for (const moment *m = t->items; m < t->items + t->count; m++) {
        const char *joined = document_text(m->header, "tags");
        text_list names = text_split(a, joined ? joined : "", " ");
        for (size_t i = 0; i < names.count; i++) {
            size_t at = document_position(positions, names.items[i]);
            if (at >= t->tags.count) {
                LIST_ADD(a, &t->tags, (release){names.items[i], m});
            } else if (decided(m) >= decided(t->tags.items[at].run)) {
                t->tags.items[at].run = m;
            }
        }
    }
    if (t->tags.count > 1) {
        qsort(t->tags.items, t->tags.count, sizeof *t->tags.items, highest_first);
    }
}

/* The runs that are aside have an allowance of their own, so they push no other out. */
static void choose_pages(timeline *t, long front)
{
    size_t runs[2] = {0};
    size_t cells[2] = {0};
    for (size_t i = t->count; i-- > 0;) {
        moment *m = &t->items[i];
        size_t age = runs[m->aside]++;
        cells[m->aside] += m->cells;
        m->has_page = age == 0 || m->number == front ||
                      (age < RECENT_RUNS && cells[m->aside] <= RECENT_CELLS);
    }
    for (size_t i = 0; i < t->tags.count; i++) {
        t->items[t->tags.items[i].run - t->items].has_page = true;
    }
}

const char *timeline_home(arena *a, const char *name)
{
    return text_format(a, "projects/%s/", draft_slug(a, name));
}

bool timeline_read(timeline *out, arena *a, store *s, const draft *d, const json_t *headers,
                   const char *name, long front)
{
    *out = (timeline){.name = name, .home = timeline_home(a, name)};
    bool has_own = false;
    for (size_t i = 0; i < json_array_size(headers); i++) {
        const json_t *header = json_array_get(headers, i);
        if (text_equal(document_text(header, "name"), name)) {
            has_own |= !document_text(header, "branch");
            bool finished = document_text(header, "finished_at");
            LIST_ADD(a, out,
                     (moment){.header = header,
                              .number = (long)document_number(header, "run"),
                              .branch = document_text(header, "branch"),
                              .stamp = finished ? digest_text(a, document_dump(a, header)) : NULL});
        }
    }
    for (moment *m = out->items; m < out->items + out->count; m++) {
        m->aside = has_own && m->branch;
    }
    if (!read_verdicts(out, a, s, d, front)) {
        return false;
    }
    count_verdicts(out);
    find_tags(out, a);
    choose_pages(out, front);
    return true;
}

/* The roster as a run that has every axis of every run. */
static json_t *roster_grid(arena *a, const timeline *t)
{
    text_list axes = {0};
    for (size_t i = t->count; i-- > 0;) {
        text_list more = document_texts(a, t->items[i].header, "axes");
        text_list_merge(a, &axes, &more);
    }
    json_t *cells = json_array();
    for (size_t i = 0; i < json_array_size(t->roster); i++) {
        json_array_append_new(cells,
                              json_pack("{sO? sb}", "axes",
                                        json_object_get(json_array_get(t->roster, i), "axes"),
                                        "selected", true));
    }
    table all = table_of(
        a, document_own(a, json_pack("{so so}", "axes", document_strings(&axes), "cells", cells)));
    return data_grid(&all);
}

void timeline_write(const timeline *t, draft *d)
{
    SCOPED_ARENA(a);
    json_t *runs = json_array();
    for (const moment *m = t->items; m < t->items + t->count; m++) {
        json_array_append_new(
            runs, json_pack("{sI ss? ss? so so si sb ss}", "run", (json_int_t)m->number, "aside",
                            m->aside ? m->branch : NULL, "stamp", m->stamp, "date",
                            document_string(document_text(m->header, "started_at")), "revision",
                            document_string(report_revision(a, m->header)), "status",
                            (int)m->status, "page", m->has_page, "verdicts", m->verdicts));
    }
    const json_t *whole = document_own(
        a, json_pack("{sO so so}", "cells", t->roster, "grid", roster_grid(a, t), "runs", runs));
    draft_put_script(d, text_format(a, "%shistory.js", t->home), document_dump(a, whole));
}

const moment *timeline_latest(const timeline *t)
{
    const moment *m = &t->items[t->count - 1];
    while (m->aside) {
        m--;
    }
    return m;
}

timeline timeline_main(arena *a, const timeline *t)
{
    timeline own = {.name = t->name, .home = t->home, .roster = t->roster};
    for (const moment *m = t->items; m < t->items + t->count; m++) {
        if (!m->aside) {
            LIST_ADD(a, &own, *m);
        }
    }
    return own;
}
