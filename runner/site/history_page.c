/* The pages that list runs: a matrix's history with its charts, and the index of matrices. */
#include "report/report.h"
#include "site/pages.h"

/* Bar charts of a matrix's history: a bar for each run, a unit wide and up to 100 high. */

enum {
    FEWEST_SLOTS = 14, /* so that the first few bars are not slabs */
    MOST_APART = 90    /* beyond that many bars, gaps between them only flicker */
};

static double seconds_of(const moment *run)
{
    return run->header->wall_s;
}

/* Appends to the outline of a series. */
static void add_bar(arena *a, buffer *path, const timeline *t, size_t at, double from, double size)
{
    double gap = t->count > MOST_APART ? 0 : 0.1;
    if (size > 0) {
        buffer_print(a, path, "M%.1f %.1fv-%.1fh%.1fv%.1fz", (double)at + gap, 100 - from, size,
                     1 - 2 * gap, size);
    }
}

static void add_plot(markup *m, const timeline *t, const char *title, const char *highest,
                     const char *latest, const markup *series)
{
    markup spots = markup_piece(m);
    for (size_t i = 0; i < t->count; i++) {
        const moment *run = &t->items[i];
        markup_add(&spots, "spot", "x", markup_number(m, (double)i), "run",
                   markup_number(m, (double)run->number), "passes",
                   markup_number(m, (double)run->counts[VERDICT_PASS]), "cells",
                   markup_number(m, (double)run->cells), "time",
                   text_duration(m->a, seconds_of(run)), NULL);
    }
    bool full = t->count >= FEWEST_SLOTS;
    const char *last = timeline_latest(t)->header->started_at;
    markup_add(m, "plot", "title", title, "highest", highest, "latest", latest, "slots",
               markup_number(m, full ? (double)t->count : FEWEST_SLOTS), "series",
               series->text.data, "spots", spots.text.data, "from",
               text_format(m->a, "%.10s", t->items[0].header->started_at), "to",
               full ? text_format(m->a, "%.10s", last) : NULL, NULL);
}

static void add_verdicts(markup *m, const timeline *t)
{
    double most = 1;
    for (size_t i = 0; i < t->count; i++) {
        most = (double)t->items[i].cells > most ? (double)t->items[i].cells : most;
    }
    double *heights = arena_alloc(m->a, t->count, sizeof *heights);
    markup series = markup_piece(m);
    for (size_t j = 0; j < VERDICT_COUNT; j++) {
        buffer path = {0};
        for (size_t i = 0; i < t->count; i++) {
            double size = 100 * (double)t->items[i].counts[report_verdicts[j]] / most;
            add_bar(m->a, &path, t, i, heights[i], size);
            heights[i] += size;
        }
        markup_add(&series, "series", "class", verdict_name(report_verdicts[j]), "path", path.data,
                   NULL);
    }
    add_plot(m, t, "Passing cells", markup_number(m, most),
             markup_number(m, (double)timeline_latest(t)->counts[VERDICT_PASS]), &series);
}

static void add_times(markup *m, const timeline *t)
{
    double most = 1;
    for (size_t i = 0; i < t->count; i++) {
        most = seconds_of(&t->items[i]) > most ? seconds_of(&t->items[i]) : most;
    }
    buffer path = {0};
    for (size_t i = 0; i < t->count; i++) {
        /* A night that reused everything still shows. */
        double size = 100 * seconds_of(&t->items[i]) / most;
        add_bar(m->a, &path, t, i, 0, size < 1 ? 1 : size);
    }
    markup series = markup_piece(m);
    markup_add(&series, "series", "class", "time", "path", path.data, NULL);
    add_plot(m, t, "Sweep time", text_duration(m->a, most),
             text_duration(m->a, seconds_of(timeline_latest(t))), &series);
}

static void plots_add(markup *m, const timeline *t)
{
    add_verdicts(m, t);
    add_times(m, t);
}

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
               count_if_any(m, run->regressed), "join", *href == '#' ? "&" : "#", "fixed",
               count_if_any(m, run->fixed), "time", text_duration(a, run->header->wall_s), NULL);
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
        add_line(&lines, tag->run, tag->name, timeline_tag_page(m->a, tag));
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
