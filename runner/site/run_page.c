/* The page of one run. */
#include "report/report.h"
#include "site/data.h"
#include "site/pages.h"

typedef struct {
    size_t verdicts[VERDICT_COUNT];
    size_t ran, not_run; /* passing cells whose check.gpu a GPU did and did not run */
} census;

static census take_census(const table *t)
{
    census found = {0};
    for (const entry *e = t->items; e < t->items + t->count; e++) {
        SCOPED_ARENA(a);
        found.verdicts[e->verdict]++;
        text_list notes = document_texts(a, e->cell, "notes");
        bool not_run = false;
        for (size_t i = 0; i < notes.count; i++) {
            not_run |= text_starts(notes.items[i], "built, not run");
        }
        found.not_run += e->verdict == VERDICT_PASS && not_run;
        found.ran +=
            e->verdict == VERDICT_PASS && text_equal(document_text(e->cell, "stage"), "gpu");
    }
    return found;
}

static const char *amount_if_any(const markup *m, size_t count)
{
    return count > 0 ? markup_amount(m, count, "cell") : NULL;
}

static void add_top(markup *m, const place *at, const json_t *run, const table *t, const census *c)
{
    markup revision = markup_piece(m);
    markup counts = markup_piece(m);
    markup changes = markup_piece(m);
    frame_add_revision(&revision, run);
    frame_add_shares(&counts, c->verdicts);
    frame_add_counts(&counts, c->verdicts);
    changes_add(&changes, at, run);
    const char *started = document_text(run, "started_at");
    markup_add(m, "top", "name", document_text(run, "name"), "home", at->home, "run",
               markup_number(m, document_number(run, "run")), "tags",
               markup_each(m, "tag", run, "tags"), "revision", revision.text.data, "subject",
               document_text(json_object_get(run, "source"), "subject"), "started", started, "date",
               text_format(m->a, "%.10s", started), "fixed", markup_if(!at->latest), "mood",
               frame_mood(report_status(run)), "summary",
               document_text(json_object_get(run, "summary"), "text"), "counts", counts.text.data,
               "unfinished", markup_if(!document_text(run, "finished_at")), "left-out",
               amount_if_any(m, json_array_size(json_object_get(run, "cells")) - t->count), "ran",
               amount_if_any(m, c->ran), "not-run", amount_if_any(m, c->not_run), "support",
               markup_each(m, "item", json_object_get(run, "support"), "sentences"), "changes",
               changes.text.data, NULL);
}

static void add_legend(markup *m, const json_t *run, const census *c)
{
    for (size_t i = 0; i < VERDICT_COUNT; i++) {
        verdict v = frame_verdicts[i];
        if (c->verdicts[v] > 0) {
            markup_add(m, text_format(m->a, "means-%s", verdict_name(v)), NULL);
        }
    }
    const json_t *regressed = json_object_get(json_object_get(run, "changes"), "regressed");
    markup_add(m, "means-more", "ran", markup_if(c->ran > 0), "regressed",
               markup_if(json_array_size(regressed) > 0), NULL);
}

void page_of_run(markup *m, const place *at, const json_t *run)
{
    table t = table_of(m->a, run);
    census c = take_census(&t);
    markup top = markup_piece(m);
    markup facets = markup_piece(m);
    markup legend = markup_piece(m);
    markup findings = markup_piece(m);
    markup body = markup_piece(m);
    add_top(&top, at, run, &t, &c);
    bool wide = grid_add(&facets, at, run, &t);
    add_legend(&legend, run, &c);
    findings_add(&findings, at, run);
    markup_add(&body, "run", "top", top.text.data, "wide", markup_if(wide), "grid",
               facets.text.data, "legend", legend.text.data, "findings", findings.text.data,
               "effort", report_effort(m->a, run), "exports", markup_if(at->logs), "folder",
               at->several && at->latest ? at->home : NULL, NULL);
    frame_add(m, at, "run", document_text(run, "name"), &body,
              json_pack("{so}", "run", data_run(run, &t)));
}
