/* Bar charts of a matrix's history: a bar for each run, a unit wide and up to 100 high. */
#include "report/report.h"
#include "site/pages.h"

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

void plots_add(markup *m, const timeline *t)
{
    add_verdicts(m, t);
    add_times(m, t);
}
