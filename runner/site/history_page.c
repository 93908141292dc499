/* The pages that list runs: a matrix's history, and the index of matrices. */
#include "site/pages.h"

static const char *count_if_any(const markup *m, size_t count)
{
    return count > 0 ? markup_number(m, (double)count) : NULL;
}

static void add_line(markup *m, const moment *run, const char *label, const char *href)
{
    SCOPED_ARENA(a);
    markup revision = {.a = a, .parts = m->parts};
    markup shares = markup_piece(&revision);
    frame_add_revision(&revision, run->header);
    frame_add_shares(&shares, run->counts);
    const char *state = !run->stamp                    ? "unfinished"
                        : run->status == STATUS_OK     ? "passing"
                        : run->status == STATUS_FAILED ? "failing"
                                                       : "no answer";
    markup_add(m, "line", "href", href, "label", label, "date",
               text_format(a, "%.10s", run->header->started_at), "revision", revision.text.data,
               "subject", run->header->source.subject, "mood",
               run->stamp ? frame_mood(run->status) : "pending", "state", state, "shares",
               shares.text.data, "passes", markup_number(m, (double)run->counts[VERDICT_PASS]),
               "cells", markup_number(m, (double)run->cells), "regressed",
               count_if_any(m, run->regressed), "fixed", count_if_any(m, run->fixed), "time",
               text_duration(a, run->header->wall_s), NULL);
}

static void add_table(markup *m, const char *noun, const markup *lines)
{
    if (lines->text.size > 0) {
        markup_add(m, "lines", "noun", noun, "lines", lines->text.data, NULL);
    }
}

static markup table_of_runs(const markup *m, const timeline *t, bool aside)
{
    markup lines = markup_piece(m);
    for (size_t i = t->count; i-- > 0;) {
        const moment *run = &t->items[i];
        if (run->aside == aside) {
            add_line(&lines, run, markup_number(m, (double)run->number),
                     text_format(m->a, run->has_page ? "run-%ld.html" : "#run=%ld", run->number));
        }
    }
    markup runs = markup_piece(m);
    add_table(&runs, "Run", &lines);
    return runs;
}

void page_of_history(markup *m, const place *at, const timeline *t)
{
    markup lines = markup_piece(m);
    for (const release *tag = t->tags.items; tag < t->tags.items + t->tags.count; tag++) {
        add_line(&lines, tag->run, tag->name,
                 text_format(m->a, "tag-%s.html", draft_slug(m->a, tag->name)));
    }
    markup tags = markup_piece(m);
    add_table(&tags, "Tag", &lines);

    const timeline own = timeline_main(m->a, t);
    markup plots = markup_piece(m);
    plots_add(&plots, &own);
    markup body = markup_piece(m);
    markup_add(&body, "history", "name", t->name, "count", text_amount(m->a, own.count, "run"),
               "since", text_format(m->a, "%.10s", own.items[0].header->started_at), "plots",
               plots.text.data, "tags", tags.text.data, "runs",
               table_of_runs(m, t, false).text.data, "aside", table_of_runs(m, t, true).text.data,
               NULL);
    frame_add(m, at, "history", t->name, &body, json_object());
}

void page_of_projects(markup *m, const place *at, const timeline *all, size_t count)
{
    markup lines = markup_piece(m);
    for (const timeline *t = all; t < all + count; t++) {
        add_line(&lines, timeline_latest(t), t->name, text_format(m->a, "%sindex.html", t->home));
    }
    markup projects = markup_piece(m);
    add_table(&projects, "Project", &lines);
    markup body = markup_piece(m);
    markup_add(&body, "projects", "projects", projects.text.data, NULL);
    frame_add(m, at, "projects", "Projects", &body, json_object());
}
