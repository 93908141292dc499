/* The findings of a run, under one heading for each cause. */
#include <stdlib.h>

#include "site/pages.h"

/* The page stays small however much fails; the grid shows the rest. */
enum {
    SHOWN_FINDINGS = 4,
    SHOWN_CELLS = 6
};

typedef struct {
    size_t *items; /* positions among the run's findings */
    size_t count;
    size_t cells;
    bool refused;
} heading;

typedef struct {
    heading *items;
    size_t count;
} heading_list;

static int largest_first(const void *left, const void *right)
{
    const heading *ours = left;
    const heading *theirs = right;
    if (ours->cells != theirs->cells) {
        return ours->cells > theirs->cells ? -1 : 1;
    }
    return ours->items[0] < theirs->items[0] ? -1 : 1;
}

static heading_list group_by_cause(arena *a, const finding_list *all)
{
    heading_list found = {0};
    text_map *causes = map_new(a);
    for (size_t i = 0; i < all->count; i++) {
        const result *r = &all->items[i].first->result;
        size_t at = map_position(causes, text_format(a, "%u %u", r->verdict, r->cause));
        if (at >= found.count) {
            LIST_ADD(a, &found, (heading){.refused = r->verdict == VERDICT_UNSUPPORTED});
        }
        LIST_ADD(a, &found.items[at], i);
        found.items[at].cells += all->items[i].cells.count;
    }
    if (found.count > 1) {
        qsort(found.items, found.count, sizeof *found.items, largest_first);
    }
    return found;
}

/* The first bad commit of a finding's cells, unless bisects have found different ones. */
static first_bad first_bad_of(const finding *f)
{
    first_bad found = {0};
    EACH(c, &f->cells) {
        const first_bad *known = &(*c)->first_bad;
        if (known->commit && found.commit && !text_equal(found.commit, known->commit)) {
            return (first_bad){0};
        }
        found = known->commit ? *known : found;
    }
    return found;
}

static void add_finding(markup *m, const place *at, const run_record *run, size_t position)
{
    const finding *f = &run->findings.items[position];
    const run_cell *first = f->first;
    markup cells = markup_piece(m);
    size_t more = f->cells.count > SHOWN_CELLS ? f->cells.count - SHOWN_CELLS : 0;
    for (size_t i = 0; i < f->cells.count - more; i++) {
        markup_add(&cells, "cell-link", "id", f->cells.items[i]->id, NULL);
    }
    const first_bad culprit = first_bad_of(f);
    markup_add(m, "finding", "number", markup_number(m, (double)position + 1), "extent", f->extent,
               "count", text_amount(m->a, f->cells.count, "cell"), "evidence",
               first->result.evidence, "advice", first->result.advice, "notes",
               text_list_join(m->a, &first->result.notes, "; "), "nearest",
               first->nearest_pass.text, "nearest-id", first->nearest_pass.id, "first-bad",
               culprit.commit ? text_format(m->a, "%.10s", culprit.commit) : NULL, "subject",
               culprit.subject, "first", first->id, "cells", cells.text.data, "more",
               more ? markup_number(m, (double)more) : NULL, "log",
               logs_href(m->a, at->logs, at->root, first->log), "line",
               first->result.line > 0 ? markup_number(m, (double)first->result.line) : NULL, NULL);
}

static void add_heading(markup *m, const place *at, const run_record *run, const heading *h)
{
    markup body = markup_piece(m);
    for (size_t i = 0; i < h->count && i < SHOWN_FINDINGS; i++) {
        add_finding(&body, at, run, h->items[i]);
    }
    const finding *f = &run->findings.items[h->items[0]];
    markup_add(m, "cause", "open", markup_if(!h->refused), "verdict",
               verdict_name(f->first->result.verdict), "cause", cause_id(f->first->result.cause),
               "title", finding_title(f), "count", text_amount(m->a, h->cells, "cell"), "findings",
               body.text.data, "more",
               h->count > SHOWN_FINDINGS
                   ? text_amount(m->a, h->count - SHOWN_FINDINGS, "other message")
                   : NULL,
               NULL);
}

void findings_add(markup *m, const place *at, const run_record *run)
{
    heading_list headings = group_by_cause(m->a, &run->findings);
    markup faults = markup_piece(m);
    markup refusals = markup_piece(m);
    for (const heading *h = headings.items; h < headings.items + headings.count; h++) {
        add_heading(h->refused ? &refusals : &faults, at, run, h);
    }
    markup_add(m, "findings", "faults", faults.text.data, "refusals", refusals.text.data, NULL);
}
