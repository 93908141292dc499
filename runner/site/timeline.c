#include "site/timeline.h"

#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "site/data.h"

/* Besides the tagged runs, the latest ones have pages: as many as stay within both limits. */
enum {
    RECENT_RUNS = 100,
    RECENT_CELLS = 10000
};

typedef struct {
    arena *a;
    run_cells *roster;
    text_map *positions;
    size_t next; /* most runs have the cells of the one before, in the same order */
    buffer verdicts;
    size_t required, broken, open;
} scan;

static size_t position_of(scan *s, const char *id)
{
    if (s->next < s->roster->count && strcmp(s->roster->items[s->next].id, id) == 0) {
        return s->next;
    }
    size_t at = map_position(s->positions, id);
    if (at == s->roster->count) {
        LIST_ADD(s->a, s->roster, (run_cell){.id = s->positions->keys.items[at], .selected = true});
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
    run_cells cells = {0};
    if (first < s->roster->count && !store_outline_axes(&cells, a, from, run, err)) {
        return false;
    }
    EACH(c, &cells) {
        long at = map_find(s->positions, c->id);
        if (at >= (long)first) {
            record_detach(c, s->a, run_cell_fields);
            s->roster->items[at].axes = c->axes;
        }
    }
    return true;
}

static bool read_cells(moment *m, scan s, store *from, error *err)
{
    size_t known = s.roster->count;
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
    const json_t *known = recall(t, old, front) ? json_object_get(old, "cells") : NULL;
    scan start = {.a = a, .roster = &t->roster, .positions = map_new(a)};
    for (size_t i = 0; i < json_array_size(known); i++) {
        run_cell c = {0};
        record_from_json(&c, a, json_array_get(known, i), run_cell_fields);
        size_t at = position_of(&start, c.id ? c.id : "");
        t->roster.items[at].axes = c.axes;
    }
    EACH(m, t) {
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
    size_t size = t->roster.count;
    text_map *positions = map_new(a);
    map_add(positions, "");
    char **lasts = arena_alloc(a, t->count + 1, sizeof *lasts);
    lasts[0] = arena_alloc(a, size + 1, 1);
    for (moment *m = t->items; m < t->items + t->count; m++) {
        char **last = &lasts[map_position(positions, m->aside ? m->branch : "")];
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
    text_map *positions = map_new(a);
    for (const moment *m = t->items; m < t->items + t->count; m++) {
        const text_list names = m->header->tags;
        for (size_t i = 0; i < names.count; i++) {
            size_t at = map_position(positions, names.items[i]);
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

const char *timeline_tag_page(arena *a, const release *tag)
{
    return text_format(a, "tag-%s.html", draft_slug(a, tag->name));
}

bool timeline_read(timeline *out, arena *a, store *s, const draft *d, const run_outlines *runs,
                   const char *name, long front)
{
    *out = (timeline){.name = name, .home = timeline_home(a, name)};
    bool has_own = false;
    EACH(outline, runs) {
        SCOPED_ARENA(scratch);
        const run_record *run = &outline->run;
        if (text_equal(run->name, name)) {
            const char *facts = document_dump(
                scratch, document_own(scratch, record_to_json(outline, run_outline_fields)));
            has_own |= !run->branch;
            LIST_ADD(a, out,
                     (moment){.header = run,
                              .number = run->number,
                              .branch = run->branch,
                              .stamp = run->finished_at ? digest_text(a, facts) : NULL});
        }
    }
    EACH(m, out) {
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
    run_record whole = {.cells = t->roster};
    for (size_t i = t->count; i-- > 0;) {
        text_list_merge(a, &whole.axes, &t->items[i].header->axes);
    }
    const table all = table_of(a, &whole);
    return data_grid(&all);
}

static json_t *tags_data(arena *a, const timeline *t)
{
    json_t *tags = document_own(a, json_array());
    EACH(tag, &t->tags) {
        json_array_append_new(tags, json_pack("{so sI so}", "name", document_string(tag->name),
                                              "run", (json_int_t)tag->run->number, "page",
                                              document_string(timeline_tag_page(a, tag))));
    }
    return tags;
}

void timeline_write(const timeline *t, draft *d)
{
    SCOPED_ARENA(a);
    json_t *runs = json_array();
    for (const moment *m = t->items; m < t->items + t->count; m++) {
        json_array_append_new(
            runs, json_pack("{sI ss? ss? so so so si sb ss}", "run", (json_int_t)m->number, "aside",
                            m->aside ? m->branch : NULL, "stamp", m->stamp, "ref",
                            document_string(m->branch ? m->branch : m->header->source.ref), "date",
                            document_string(m->header->started_at), "revision",
                            document_string(source_revision(a, &m->header->source)), "status",
                            (int)m->status, "page", m->has_page, "verdicts", m->verdicts));
    }
    json_t *cells = json_array();
    EACH(c, &t->roster) {
        json_array_append_new(cells, record_pick(c, run_cell_fields, "id axes"));
    }
    const json_t *whole = document_own(
        a, json_pack("{so so so}", "cells", cells, "grid", roster_grid(a, t), "runs", runs));
    draft_put_script(d, text_format(a, "%shistory.js", t->home), document_dump(a, whole));
    draft_put_script(d, text_format(a, "%stags.js", t->home), document_dump(a, tags_data(a, t)));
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
