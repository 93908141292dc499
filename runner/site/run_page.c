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

static void add_top(markup *m, const place *at, const run_record *run, const table *t,
                    const census *c)
{
    markup revision = markup_piece(m);
    markup counts = markup_piece(m);
    markup changes = markup_piece(m);
    frame_add_revision(&revision, run);
    frame_add_shares(&counts, c->verdicts);
    frame_add_counts(&counts, c->verdicts);
    changes_add(&changes, at, run);
    const char *started = run->started_at;
    markup_add(m, "top", "name", run->name, "home", at->home, "run",
               markup_number(m, (double)run->number), "tags", markup_each(m, "tag", &run->tags),
               "revision", revision.text.data, "subject", run->source.subject, "started", started,
               "date", text_format(m->a, "%.10s", started), "fixed", markup_if(!at->latest), "mood",
               frame_mood(run->summary.status), "summary", run->summary.text, "counts",
               counts.text.data, "unfinished", markup_if(!run->finished_at), "left-out",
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
               markup_if(run->changes.cells[CHANGE_REGRESSED].count > 0), NULL);
}

void page_of_run(markup *m, const place *at, const run_record *run)
{
    table t = table_of(m->a, run);
    census c = take_census(&t);
    markup top = markup_piece(m);
    markup facets = markup_piece(m);
    markup legend = markup_piece(m);
    markup findings = markup_piece(m);
    markup body = markup_piece(m);
    add_top(&top, at, run, &t, &c);
    bool wide = grid_add(&facets, at, &t);
    add_legend(&legend, run, &c);
    findings_add(&findings, at, run);
    markup_add(&body, "run", "top", top.text.data, "wide", markup_if(wide), "grid",
               facets.text.data, "legend", legend.text.data, "findings", findings.text.data,
               "effort", report_effort(m->a, run), "exports", markup_if(at->logs), "folder",
               at->several && at->latest ? at->home : NULL, NULL);
    frame_add(m, at, "run", run->name, &body, json_pack("{so}", "run", data_run(run, &t)));
}
