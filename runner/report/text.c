/* A run on a terminal. */
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "history/table.h"
#include "report/escape.h"
#include "report/report.h"
#include "report/words.h"

enum {
    MOST_FINDINGS = 12,
    GAP = 1,
    GROUP_GAP = 3
};

static const char *const colours[VERDICT_COUNT] = {
    [VERDICT_PENDING] = "2",     [VERDICT_PASS] = "32",     [VERDICT_FAIL] = "1;31",
    [VERDICT_UNSUPPORTED] = "2", [VERDICT_UNPROVEN] = "33", [VERDICT_ERROR] = "35"};

typedef struct {
    arena *a;
    FILE *to;
    terminal screen;
} printer;

const char *report_paint(arena *a, terminal screen, verdict v, const char *text)
{
    return screen.colour ? text_format(a, "\033[%sm%s\033[0m", colours[v], text) : text;
}

static size_t larger(size_t left, size_t right)
{
    return left > right ? left : right;
}

static size_t column_width(const facet *f, const char *cuda, const char *target_id)
{
    size_t width = strlen(target_id);
    for (size_t i = 0; i < f->gccs.count; i++) {
        width = larger(width, strlen(words_mark(facet_cell(f, f->gccs.items[i], cuda, target_id))));
    }
    return width;
}

typedef struct {
    const char *cuda, *target;
    size_t width; /* with the gap after it */
} column;

typedef struct {
    column *items;
    size_t count;
} column_list;

static void print_line(const printer *p, const buffer *line)
{
    size_t size = line->size;
    while (size > 0 && line->data[size - 1] == ' ') {
        size--;
    }
    fprintf(p->to, "%.*s\n", (int)size, buffer_text(line));
}

static void print_block(const printer *p, const facet *f, const column_list *columns, int margin)
{
    arena *a = p->a;
    buffer cudas = {0};
    buffer targets = {0};
    buffer_print(a, &targets, "%*s", margin, "");
    for (size_t i = 0; i < columns->count; i++) {
        const column *c = &columns->items[i];
        if (i == 0 || c->cuda != c[-1].cuda) {
            buffer_print(a, &cudas, "%*sCUDA %s", (int)(targets.size - cudas.size), "", c->cuda);
        }
        buffer_print(a, &targets, "%-*s", (int)c->width, c->target);
    }
    print_line(p, &cudas);
    print_line(p, &targets);
    for (size_t i = 0; i < f->gccs.count; i++) {
        buffer line = {0};
        buffer_print(a, &line, "%-*s", margin, table_label(a, "gcc", f->gccs.items[i]));
        for (size_t j = 0; j < columns->count; j++) {
            const column *c = &columns->items[j];
            const run_cell *row = facet_cell(f, f->gccs.items[i], c->cuda, c->target);
            buffer_print(a, &line, "%s%*s",
                         row ? report_paint(a, p->screen, row->result.verdict, words_mark(row))
                             : "",
                         (int)(c->width - strlen(words_mark(row))), "");
        }
        print_line(p, &line);
    }
    fputc('\n', p->to);
}

static column_list columns_of(arena *a, size_t *total, const facet *f, const char *cuda)
{
    column_list columns = {0};
    *total = 0;
    for (size_t i = 0; i < f->targets.count; i++) {
        column c = {cuda, f->targets.items[i], column_width(f, cuda, f->targets.items[i]) + GAP};
        if (i + 1 == f->targets.count) {
            size_t heading = strlen("CUDA ") + strlen(cuda) + GAP;
            c.width = larger(*total + c.width, heading) - *total + GROUP_GAP - GAP;
        }
        *total += c.width;
        LIST_ADD(a, &columns, c);
    }
    return columns;
}

/* A grid too wide for the screen is continued below, between CUDA versions where possible. */
static void print_facet(const printer *p, const facet *f)
{
    size_t margin = 0;
    for (size_t i = 0; i < f->gccs.count; i++) {
        margin = larger(margin, strlen(table_label(p->a, "gcc", f->gccs.items[i])) + GROUP_GAP);
    }
    if (*f->title) {
        fprintf(p->to, "%s\n", f->title);
    }
    column_list block = {0};
    size_t used = margin;
    for (size_t i = 0; i < f->cudas.count; i++) {
        size_t total = 0;
        column_list columns = columns_of(p->a, &total, f, f->cudas.items[i]);
        for (size_t j = 0; j < columns.count; j++) {
            if (block.count > 0 &&
                used + (j == 0 ? total : columns.items[j].width) > p->screen.width + GROUP_GAP) {
                print_block(p, f, &block, (int)margin);
                block = (column_list){0};
                used = margin;
            }
            LIST_ADD(p->a, &block, columns.items[j]);
            used += columns.items[j].width;
        }
    }
    print_block(p, f, &block, (int)margin);
}

/* Indented and wrapped. Control characters from a log must not reach the terminal. */
static void print_detail(const printer *p, const char *text)
{
    text_list words = text_split(p->a, escape_line(p->a, text), " ");
    size_t used = 0;
    for (size_t i = 0; i < words.count; i++) {
        if (used > 0 && used + 1 + strlen(words.items[i]) > p->screen.width) {
            fputc('\n', p->to);
            used = 0;
        }
        used += (size_t)fprintf(p->to, "%s%s", used ? " " : "    ", words.items[i]);
    }
    fputs(used ? "\n" : "", p->to);
}

static void print_finding(const printer *p, const finding *f)
{
    arena *a = p->a;
    const result *r = &f->first->result;
    fprintf(p->to, "%s %s, %s: %s\n",
            report_paint(a, p->screen, r->verdict, verdict_name(r->verdict)), cause_id(r->cause),
            text_amount(a, f->cells.count, "cell"), f->extent);
    print_detail(p, r->evidence);
    if (r->verdict == VERDICT_UNSUPPORTED) {
        return;
    }
    print_detail(p, text_list_join(a, &r->notes, "; "));
    print_detail(p, r->advice);
    if (f->first->nearest_pass.text) {
        print_detail(p, text_format(a, "Nearest pass: %s.", f->first->nearest_pass.text));
    }
    const char *guilty = words_first_bad(a, f);
    if (guilty) {
        print_detail(p, text_format(a, "First bad commit: %s", guilty));
    }
    fprintf(p->to, "    cusweep log %s%s\n\n", f->first->id,
            r->line > 0 ? text_format(a, "   # line %ld", r->line) : "");
}

/* What passing cells have to add, such as the flags that force-targets dropped. */
static void print_notes(const printer *p, const table *t)
{
    text_list all = {0};
    for (size_t i = 0; i < t->count && all.count < MOST_FINDINGS; i++) {
        text_list notes = t->items[i].cell->result.notes;
        for (size_t j = 0; j < notes.count && t->items[i].verdict == VERDICT_PASS; j++) {
            text_list_add_once(p->a, &all, notes.items[j]);
        }
    }
    for (size_t i = 0; i < all.count && i < MOST_FINDINGS; i++) {
        fprintf(p->to, "note: %s\n", escape_line(p->a, all.items[i]));
    }
}

enum {
    USUAL_WIDTH = 100
};

bool terminal_is_live(FILE *stream)
{
    return isatty(fileno(stream)) && !text_equal(getenv("TERM"), "dumb");
}

terminal terminal_of(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR");
    struct winsize size = {0};
    bool sized = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return (terminal){terminal_is_live(stream) && !(no_colour && *no_colour),
                      sized ? size.ws_col : USUAL_WIDTH};
}

void report_table(FILE *to, const run_record *run)
{
    SCOPED_ARENA(a);
    const printer p = {a, to, terminal_of(to)};
    fprintf(to, "%s\n\n", escape_line(a, words_title(a, run)));
    const table t = table_of(a, run);
    const facet_list facets = table_facets(a, &t);
    EACH(f, &facets) {
        print_facet(&p, f);
    }
    size_t count = run->findings.count;
    for (size_t i = 0; i < count && i < MOST_FINDINGS; i++) {
        print_finding(&p, &run->findings.items[i]);
    }
    if (count > MOST_FINDINGS) {
        fprintf(to, "... and %zu more findings, on the page and in --format json\n",
                count - MOST_FINDINGS);
    }
    print_notes(&p, &t);
    bool refused = run->summary.counts[VERDICT_UNSUPPORTED] > 0;
    fprintf(to, "%s%s\n", refused ? "\n" : "", report_effort(a, run));
    const text_list news = words_news(a, run);
    EACH(line, &news) {
        fprintf(to, "%s\n", escape_line(a, *line));
    }
    fprintf(to, "%s%s%s\n%s\n", report_counts(a, run), refused ? " (-)" : "",
            run->summary.counts[VERDICT_PENDING] > 0 ? " (?)" : "", run->summary.text);
}
