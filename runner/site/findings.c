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

static heading_list group_by_cause(arena *a, const json_t *findings)
{
    heading_list found = {0};
    json_t *positions = document_own(a, json_object());
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        const char *word = document_text(finding, "verdict");
        size_t at = document_position(
            positions, text_format(a, "%s %s", word, document_text(finding, "cause")));
        if (at >= found.count) {
            LIST_ADD(a, &found, (heading){.refused = verdict_parse(word) == VERDICT_UNSUPPORTED});
        }
        LIST_ADD(a, &found.items[at], i);
        found.items[at].cells += json_array_size(json_object_get(finding, "cells"));
    }
    if (found.count > 1) {
        qsort(found.items, found.count, sizeof *found.items, largest_first);
    }
    return found;
}

/* The first bad commit of a finding's cells, unless bisects have found different ones. */
static const json_t *first_bad_of(const json_t *run, size_t position)
{
    const json_t *cells = json_object_get(run, "cells");
    const json_t *found = NULL;
    for (size_t i = 0; i < json_array_size(cells); i++) {
        const json_t *row = json_array_get(cells, i);
        const json_t *known = json_object_get(row, "first_bad");
        if (json_is_object(known) && (size_t)document_number(row, "finding") == position) {
            if (found && !json_equal(found, known)) {
                return NULL;
            }
            found = known;
        }
    }
    return found;
}

static void add_finding(markup *m, const place *at, const json_t *run, size_t position)
{
    const json_t *finding = json_array_get(json_object_get(run, "findings"), position);
    text_list ids = document_texts(m->a, finding, "cells");
    text_list notes = document_texts(m->a, finding, "notes");
    markup cells = markup_piece(m);
    size_t more = ids.count > SHOWN_CELLS ? ids.count - SHOWN_CELLS : 0;
    for (size_t i = 0; i < ids.count - more; i++) {
        markup_add(&cells, "cell-link", "id", ids.items[i], NULL);
    }
    const json_t *culprit = first_bad_of(run, position);
    const json_t *nearest = json_object_get(finding, "nearest_pass");
    double line = document_number(finding, "line");
    markup_add(m, "finding", "number", markup_number(m, (double)position + 1), "extent",
               document_text(finding, "extent"), "count", markup_amount(m, ids.count, "cell"),
               "evidence", document_text(finding, "evidence"), "advice",
               document_text(finding, "advice"), "notes", text_list_join(m->a, &notes, "; "),
               "nearest", document_text(nearest, "text"), "nearest-id",
               document_text(nearest, "id"), "first-bad",
               culprit ? text_format(m->a, "%.10s", document_text(culprit, "commit")) : NULL,
               "subject", document_text(culprit, "subject"), "first", ids.items[0], "cells",
               cells.text.data, "more", more ? markup_number(m, (double)more) : NULL, "log",
               logs_href(m->a, at->logs, at->root, document_text(finding, "log")), "line",
               line > 0 ? markup_number(m, line) : NULL, NULL);
}

static void add_heading(markup *m, const place *at, const json_t *run, const heading *h)
{
    markup body = markup_piece(m);
    for (size_t i = 0; i < h->count && i < SHOWN_FINDINGS; i++) {
        add_finding(&body, at, run, h->items[i]);
    }
    const json_t *first = json_array_get(json_object_get(run, "findings"), h->items[0]);
    markup_add(
        m, "cause", "open", markup_if(!h->refused), "verdict", document_text(first, "verdict"),
        "cause", document_text(first, "cause"), "title", document_text(first, "title"), "count",
        markup_amount(m, h->cells, "cell"), "findings", body.text.data, "more",
        h->count > SHOWN_FINDINGS ? markup_amount(m, h->count - SHOWN_FINDINGS, "other message")
                                  : NULL,
        NULL);
}

void findings_add(markup *m, const place *at, const json_t *run)
{
    heading_list headings = group_by_cause(m->a, json_object_get(run, "findings"));
    markup faults = markup_piece(m);
    markup refusals = markup_piece(m);
    for (const heading *h = headings.items; h < headings.items + headings.count; h++) {
        add_heading(h->refused ? &refusals : &faults, at, run, h);
    }
    markup_add(m, "findings", "faults", faults.text.data, "refusals", refusals.text.data, NULL);
}
