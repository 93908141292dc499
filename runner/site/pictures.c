/* The badge and the grid as SVG, for a README. Sizes are in pixels. */
#include <string.h>

#include "history/table.h"
#include "model/target.h"
#include "report/report.h"
#include "site/pages.h"

/* What the page's grid and its picture have in common: a square for each gcc and CUDA, and in it a
 * chip for each target. */

enum {
    ONE_ROW = 3,
    MOST_ACROSS = 6
};

static size_t holes(size_t count, size_t across)
{
    return (across - count % across) % across;
}

size_t squares_across(size_t count)
{
    size_t side = 1;
    while (side < MOST_ACROSS && side * side < count) {
        side++;
    }
    if (count > 0 && count <= ONE_ROW) {
        return count;
    }
    return side < MOST_ACROSS && holes(count, side + 1) < holes(count, side) ? side + 1 : side;
}

const char *squares_brief(arena *a, const char *target_id)
{
    target parts = target_parse(a, target_id);
    text_list words = {0};
    for (size_t i = 0; i < parts.count; i++) {
        const target_part *part = &parts.items[i];
        bool with_cubin =
            i > 0 && part[-1].number == part->number && part[-1].suffix == part->suffix;
        text_list_add(a, &words,
                      with_cubin ? "PTX"
                                 : text_format(a, "%d%.1s%s", part->number, &part->suffix,
                                               part->ptx ? " PTX" : ""));
    }
    return words.count > 0 ? text_list_join(a, &words, "+") : target_id;
}

enum {
    LETTER = 7, /* no font is known, so every character is given this width */
    BADGE_PADDING = 12,
    MARGIN = 16,
    LINE = 22,
    CHIP_HEIGHT = 20,
    CHIP_MARK = 24,
    CHIP_GAP = 2,
    SQUARE_GAP = 12
};

static size_t larger(size_t left, size_t right)
{
    return left > right ? left : right;
}

static const char *pixels(const markup *m, size_t count)
{
    return markup_number(m, (double)count);
}

static const char *badge_text(arena *a, const run_record *run)
{
    size_t passes = 0;
    bool partial = !run->finished_at;
    EACH(c, &run->cells) {
        partial |= !c->selected;
        passes += c->selected && cell_is_required(c) && c->result.verdict == VERDICT_PASS;
    }
    return run->summary.status == STATUS_NO_ANSWER
               ? "no answer"
               : text_format(a, "%zu/%zu pass%s", passes, run->summary.required,
                             partial ? ", partial" : "");
}

void picture_of_badge(markup *m, const run_record *run)
{
    const char *text = badge_text(m->a, run);
    size_t left = strlen("CUDA builds") * LETTER + BADGE_PADDING;
    size_t right = strlen(text) * LETTER + BADGE_PADDING;
    markup_add(m, "badge", "text", text, frame_mood(run->summary.status), "yes", "width",
               pixels(m, left + right), "left", pixels(m, left), "left-middle", pixels(m, left / 2),
               "right-middle", pixels(m, left + right / 2), NULL);
}

static size_t widest(const text_list *texts)
{
    size_t most = 0;
    for (size_t i = 0; i < texts->count; i++) {
        most = larger(most, strlen(texts->items[i]));
    }
    return most * LETTER;
}

typedef struct {
    const facet *f;
    text_list briefs;
    size_t across, chip_width;
    size_t left, column_width, row_height;
} measures;

static measures measure(arena *a, const facet *f)
{
    measures s = {.f = f, .across = squares_across(f->targets.count)};
    const char *lead = s.across * f->cudas.count > SQUARES_ROOMY ? "" : "sm_";
    for (size_t i = 0; i < f->targets.count; i++) {
        text_list_add(a, &s.briefs,
                      text_format(a, "%s%s", lead, squares_brief(a, f->targets.items[i])));
    }
    size_t heading = widest(&f->cudas) + strlen("CUDA  ") * LETTER;
    s.chip_width = larger(widest(&s.briefs) + CHIP_MARK, heading / s.across);
    text_list rows = {0};
    EACH(gcc, &f->gccs) {
        text_list_add(a, &rows, table_label(a, "gcc", *gcc));
    }
    s.left = MARGIN + widest(&rows) + SQUARE_GAP;
    s.column_width = s.across * (s.chip_width + CHIP_GAP) + SQUARE_GAP;
    s.row_height =
        (f->targets.count + s.across - 1) / s.across * (CHIP_HEIGHT + CHIP_GAP) + SQUARE_GAP;
    return s;
}

static void add_text(markup *m, const char *look, size_t x, size_t y, const char *text)
{
    markup_add(m, "picture-text", look, "yes", "x", pixels(m, x), "y", pixels(m, y), "text", text,
               NULL);
}

static void add_chip(markup *m, const char *word, size_t x, size_t y, size_t width,
                     const char *text)
{
    markup_add(m, "picture-chip", word, "yes", "x", pixels(m, x), "y", pixels(m, y), "width",
               pixels(m, width), "middle", pixels(m, width / 2), "text", text, NULL);
}

static void add_square(markup *m, const measures *s, size_t row, size_t column, size_t top)
{
    const facet *f = s->f;
    for (size_t i = 0; i < s->briefs.count; i++) {
        const run_cell *found =
            facet_cell(f, f->gccs.items[row], f->cudas.items[column], f->targets.items[i]);
        if (found) {
            add_chip(
                m, verdict_name(found->result.verdict),
                s->left + column * s->column_width + i % s->across * (s->chip_width + CHIP_GAP),
                top + i / s->across * (CHIP_HEIGHT + CHIP_GAP), s->chip_width, s->briefs.items[i]);
        }
    }
}

typedef struct {
    size_t width, height; /* of what has been drawn */
} extent;

static void add_line(markup *m, extent *drawn, const char *look, const char *text)
{
    drawn->height += LINE;
    drawn->width = larger(drawn->width, MARGIN + strlen(text) * LETTER + SQUARE_GAP);
    add_text(m, look, MARGIN, drawn->height, text);
}

static void add_facet(markup *m, extent *drawn, const facet *f)
{
    measures s = measure(m->a, f);
    if (*f->title) {
        add_line(m, drawn, "strong", f->title);
    }
    drawn->height += LINE;
    for (size_t j = 0; j < f->cudas.count; j++) {
        add_text(m, "column", s.left + j * s.column_width + (s.column_width - SQUARE_GAP) / 2,
                 drawn->height, table_label(m->a, "cuda", f->cudas.items[j]));
    }
    drawn->height += SQUARE_GAP;
    for (size_t i = 0; i < f->gccs.count; i++, drawn->height += s.row_height) {
        add_text(m, "strong", MARGIN, drawn->height + (s.row_height - CHIP_GAP * 3UL) / 2,
                 table_label(m->a, "gcc", f->gccs.items[i]));
        for (size_t j = 0; j < f->cudas.count; j++) {
            add_square(m, &s, i, j, drawn->height);
        }
    }
    drawn->width = larger(drawn->width, s.left + f->cudas.count * s.column_width - SQUARE_GAP);
}

static void add_legend(markup *m, extent *drawn, const run_record *run)
{

    size_t x = MARGIN;
    for (size_t i = 0; i < VERDICT_COUNT; i++) {
        const char *word = verdict_name(report_verdicts[i]);
        size_t count = run->summary.counts[report_verdicts[i]];
        const char *text = text_format(m->a, "%zu %s", count, word);
        size_t width = strlen(text) * LETTER + CHIP_MARK;
        if (count > 0) {
            add_chip(m, word, x, drawn->height + CHIP_GAP, width, text);
            x += width + SQUARE_GAP / 2;
        }
    }
    *drawn = (extent){larger(drawn->width, x), drawn->height + LINE};
}

void picture_of_grid(markup *m, const run_record *run)
{
    table t = table_of(m->a, run);
    facet_list facets = table_facets(m->a, &t);
    markup body = markup_piece(m);
    extent drawn = {.height = CHIP_GAP * 3UL};
    add_line(&body, &drawn, "strong", run->name);
    add_line(&body, &drawn, "quiet",
             text_format(m->a, "%s, %.10s", source_revision(m->a, &run->source), run->started_at));
    drawn.height += CHIP_GAP * 3UL;
    for (size_t i = 0; i < facets.count; i++) {
        add_facet(&body, &drawn, &facets.items[i]);
    }
    add_legend(&body, &drawn, run);
    markup_add(m, "picture", "name", run->name, "counts", report_counts(m->a, run), "width",
               pixels(m, drawn.width + MARGIN), "height", pixels(m, drawn.height + MARGIN), "body",
               body.text.data, NULL);
}
