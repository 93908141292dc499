/* The page of one run. */
#include <stdlib.h>

#include "report/report.h"
#include "site/data.h"
#include "site/pages.h"

/* What changed since the run before: regressions by their reason, and a line for each other kind.
 */

enum {
    SHOWN_REASONS = 3
};

static const struct {
    change_kind kind;
    const char *look, *one, *several;
} others[] = {
    {CHANGE_FIXED, "pass", "is fixed", "are fixed"},
    {CHANGE_VERDICT, "fail", "has another verdict", "have another verdict"},
    {CHANGE_ERROR, "error", "has no answer", "have no answer"},
    {CHANGE_FLAKY, "unproven", "is flaky", "are flaky"},
};

static void add_regressions(markup *m, const run_record *run)
{
    size_t reasons = 0;
    EACH(f, &run->findings) {
        text_list news = {0};
        EACH(c, &f->cells) {
            text_list_add_all(m->a, &news, (*c)->change == CHANGE_REGRESSED ? (*c)->id : NULL,
                              NULL);
        }
        if (news.count > 0 && reasons++ < SHOWN_REASONS) {
            markup_add(m, "news", "look", "fail", "id", news.items[0], "text", finding_title(f),
                       "count", text_amount(m->a, news.count, "cell"), NULL);
        }
    }
    if (reasons > 0) {
        markup_add(m, "more-news", "more",
                   reasons > SHOWN_REASONS
                       ? text_amount(m->a, reasons - SHOWN_REASONS, "other reason")
                       : NULL,
                   NULL);
    }
}

static void add_others(markup *m, const comparison *with)
{
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        text_list ids = cell_ids(m->a, &with->cells[others[i].kind]);
        if (ids.count > 0) {
            markup_add(m, "news", "look", others[i].look, "id", ids.items[0], "text", ids.items[0],
                       "more", ids.count > 1 ? markup_number(m, (double)ids.count - 1) : NULL,
                       "after", ids.count > 1 ? others[i].several : others[i].one, NULL);
        }
    }
}

static void add_heavier(markup *m, const cell_refs *cells)
{
    if (cells->count > 0) {
        const run_cell *first = cells->items[0];
        markup_add(m, "heavier-news", "id", first->id, "kernel", first->heavier.items->name, "text",
                   first->heavier.items->text, "count", text_amount(m->a, cells->count, "cell"),
                   NULL);
    }
}

static void changes_add(markup *m, const place *at, const run_record *run)
{
    const comparison *with = &run->changes;
    if (!with->old) {
        markup_add(m, "first-run", NULL);
        return;
    }
    markup news = markup_piece(m);
    add_regressions(&news, run);
    add_others(&news, with);
    add_heavier(&news, &with->cells[CHANGE_HEAVIER]);
    markup_add(m, "changes", "home", at->home, "old", markup_number(m, (double)with->old->number),
               "run", markup_number(m, (double)run->number), "text", with->text, "news",
               news.text.data, "differences", markup_each(m, "item", &with->differences), NULL);
}

/* The findings of a run, under one heading for each cause. */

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

static void findings_add(markup *m, const place *at, const run_record *run)
{
    heading_list headings = group_by_cause(m->a, &run->findings);
    markup faults = markup_piece(m);
    markup refusals = markup_piece(m);
    for (const heading *h = headings.items; h < headings.items + headings.count; h++) {
        add_heading(h->refused ? &refusals : &faults, at, run, h);
    }
    markup_add(m, "findings", "faults", faults.text.data, "refusals", refusals.text.data, NULL);
}

/* The grid as it reads without JavaScript. web/script/grid.js draws the same, along any axes. */

enum {
    TITLED_CELLS = 1000 /* beyond that, ids would be half of the page */
};

typedef struct {
    const place *at;
    const facet *f;

    text_list briefs; /* of the facet's targets */
    bool titled;
} drawing;

static void add_chip(markup *m, const drawing *d, const run_cell *c, size_t target)
{
    SCOPED_ARENA(a);
    if (!c) {
        markup_add(m, "gap", "brief", d->briefs.items[target], NULL);
        return;
    }
    const char *href = logs_href(a, d->at->logs, d->at->root, c->log);
    bool ran = c->result.verdict == VERDICT_PASS && c->result.stage == STAGE_GPU;
    markup_add(m, href ? "chip" : "unlinked-chip", "verdict", verdict_name(c->result.verdict),
               "ran", markup_if(ran), "regressed", markup_if(c->change == CHANGE_REGRESSED),
               "heavier", markup_if(c->heavier.count > 0), "href", href, "id",
               d->titled ? c->id : NULL, "brief", d->briefs.items[target], NULL);
}

static void add_row(markup *m, const drawing *d, const char *gcc)
{
    SCOPED_ARENA(a);
    const facet *f = d->f;
    markup squares = {.a = a, .parts = m->parts};
    for (size_t i = 0; i < f->cudas.count; i++) {
        markup chips = markup_piece(&squares);
        for (size_t j = 0; j < f->targets.count; j++) {
            add_chip(&chips, d, facet_cell(f, gcc, f->cudas.items[i], f->targets.items[j]), j);
        }
        markup_add(&squares, "square", "chips", chips.text.data, NULL);
    }
    markup_add(m, "row", "compiler", table_label(a, "gcc", gcc), "squares", squares.text.data,
               NULL);
}

static void add_facet(markup *m, drawing d)
{
    const facet *f = d.f;
    for (size_t i = 0; i < f->targets.count; i++) {
        text_list_add(m->a, &d.briefs, squares_brief(m->a, f->targets.items[i]));
    }
    markup columns = markup_piece(m);
    for (size_t i = 0; i < f->cudas.count; i++) {
        markup_add(&columns, "column", "cuda", f->cudas.items[i], NULL);
    }
    markup rows = markup_piece(m);
    for (size_t i = 0; i < f->gccs.count; i++) {
        add_row(&rows, &d, f->gccs.items[i]);
    }
    size_t across = squares_across(f->targets.count);
    markup_add(m, "facet", "title", f->title, "across", markup_number(m, (double)across), "dense",
               markup_if(across * f->cudas.count > SQUARES_ROOMY), "columns", columns.text.data,
               "rows", rows.text.data, NULL);
}

static void grid_add(markup *m, const place *at, const table *t)
{
    facet_list facets = table_facets(m->a, t);
    drawing d = {.at = at, .titled = t->count <= TITLED_CELLS};
    for (size_t i = 0; i < facets.count; i++) {
        d.f = &facets.items[i];
        add_facet(m, d);
    }
}

typedef struct {
    size_t verdicts[VERDICT_COUNT];
    size_t ran, not_run; /* passing cells whose check.gpu a GPU did and did not run */
} census;

static census take_census(const table *t)
{
    census found = {0};
    EACH(e, t) {
        found.verdicts[e->verdict]++;
        found.not_run += e->verdict == VERDICT_PASS && e->cell->result.unchecked;
        found.ran += e->verdict == VERDICT_PASS && e->cell->result.stage == STAGE_GPU;
    }
    return found;
}

static const char *amount_if_any(const markup *m, size_t count)
{
    return count > 0 ? text_amount(m->a, count, "cell") : NULL;
}

static void add_top(markup *m, const place *at, const run_record *run)
{
    markup revision = markup_piece(m);
    frame_add_revision(&revision, run);
    const char *started = run->started_at;
    markup_add(m, "top", "name", run->name, "home", at->home, "run",
               markup_number(m, (double)run->number), "tags", markup_each(m, "tag", &run->tags),
               "revision", revision.text.data, "subject", run->source.subject, "started", started,
               "date", text_format(m->a, "%.10s", started), "fixed", markup_if(!at->latest), NULL);
}

static void add_overview(markup *m, const place *at, const run_record *run, const table *t,
                         const census *c)
{
    markup counts = markup_piece(m);
    markup changes = markup_piece(m);
    frame_add_shares(&counts, c->verdicts);
    frame_add_counts(&counts, c->verdicts);
    changes_add(&changes, at, run);
    markup_add(m, "overview", "mood", frame_mood(run->summary.status), "summary", run->summary.text,
               "counts", counts.text.data, "unfinished", markup_if(!run->finished_at), "left-out",
               amount_if_any(m, run->cells.count - t->count), "ran", amount_if_any(m, c->ran),
               "not-run", amount_if_any(m, c->not_run), "support",
               markup_each(m, "item", &run->support), "changes", changes.text.data, NULL);
}

static void add_legend(markup *m, const run_record *run, const census *c)
{
    for (size_t i = 0; i < VERDICT_COUNT; i++) {
        verdict v = report_verdicts[i];
        if (c->verdicts[v] > 0) {
            markup_add(m, text_format(m->a, "means-%s", verdict_name(v)), NULL);
        }
    }

    markup_add(m, "means-more", "ran", markup_if(c->ran > 0), "regressed",
               markup_if(run->changes.cells[CHANGE_REGRESSED].count > 0), "heavier",
               markup_if(run->changes.cells[CHANGE_HEAVIER].count > 0), NULL);
}

void page_of_run(markup *m, const place *at, const run_record *run)
{
    table t = table_of(m->a, run);
    census c = take_census(&t);
    markup top = markup_piece(m);
    markup overview = markup_piece(m);
    markup facets = markup_piece(m);
    markup legend = markup_piece(m);
    markup findings = markup_piece(m);
    markup body = markup_piece(m);
    add_top(&top, at, run);
    add_overview(&overview, at, run, &t, &c);
    grid_add(&facets, at, &t);
    add_legend(&legend, run, &c);
    findings_add(&findings, at, run);
    markup_add(&body, "run", "top", top.text.data, "overview", overview.text.data, "grid",
               facets.text.data, "legend", legend.text.data, "findings", findings.text.data,
               "effort", report_effort(m->a, run), "exports", markup_if(at->logs), "folder",
               at->several && at->latest ? at->home : NULL, NULL);
    frame_add(m, at, "run", run->name, &body, json_pack("{so}", "run", data_run(run, &t)));
}
