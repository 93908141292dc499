#include "diagnose/window.h"

#include <ctype.h>
#include <string.h>

#include "diagnose/lines.h"

/* Removes what CI services, Docker, pip, mail and web pages put around each line. */

/* They stack in any order: a quoted Docker log from CI has three. */
static const char prefixes[] =
    "(?:(?:"
    "\\[?\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d:\\d\\d[.,\\d]*+(?:Z|[+-]\\d\\d:?\\d\\d)?\\]?"
    "|(?:[a-z]{3} \\d\\d? )?\\[?\\d\\d:\\d\\d:\\d\\d[.,\\d]*+\\]?"
    "|\\[ ?\\d++(?:\\.\\d++s?|s)\\]"                     /* seconds since the start */
    "|#\\d++(?: \\d++\\.\\d++)?|\\d++\\.\\d++|=>(?: #)?" /* Docker */
    "|\\|(?: \\d++ \\|)?"                                /* a table, perhaps with numbers */
    "|\\d++[.:)]?(?! (?:\\||errors? |warnings? ))"       /* a number, but not gcc's excerpt */
    "|\\[rank\\d++\\]:|\\[(?:build|cmake|stderr|stdout)\\]|npm ERR!"
    ")(?: |$)"
    "|\\d*+>++ ?" /* a quotation, or MSBuild's project number */
    "|##\\[\\w++\\]"
    "){1,8}+";

enum {
    WINDOW_CONTEXT = 2048 /* how much a rule can see on each side of a place */
};

/* The pattern to hand to margin_remove. */
static pattern *margin_pattern(arena *a)
{
    return pattern_new(a, prefixes, PATTERN_AT_START);
}

static void skip(piece *line, size_t size)
{
    line->text += size;
    line->size -= size;
}

/* "12 | text" is gcc quoting source, unless 12 is the log's own line number. */
static size_t own_number_size(const piece *line)
{
    size_t size = 0;
    long number = 0;
    while (size < line->size && size < 9 && isdigit((unsigned char)line->text[size])) {
        number = number * 10 + (line->text[size++] - '0');
    }
    bool barred = size + 2 < line->size && line->text[size] == ' ' && line->text[size + 1] == '|' &&
                  line->text[size + 2] == ' ';
    return barred && number == line->line ? size + 3 : 0;
}

static void margin_remove(piece *line, pattern *margin)
{
    if (line->starts && line->size > 0) {
        skip(line, own_number_size(line));
        match found;
        if (pattern_match(&found, margin, (span){line->text, line->size}, 0)) {
            skip(line, found.groups[0].size);
        }
    }
    while (line->ends && line->size > 0 &&
           (line->text[line->size - 1] == ' ' || line->text[line->size - 1] == '|')) {
        line->size--;
    }
}

enum {
    CAPACITY = 128 * 1024,
    MARKS = CAPACITY / 2 + 2 /* a line has a character and a break at least */
};

static const char own_prefix[] = "cusweep: ";

typedef struct {
    size_t at;
    long line;
} mark;

struct window {
    lines *lines;
    pattern *margin;
    long first_line;
    bool skipping; /* the current line is left out */
    bool ended;
    size_t size, shown, origin;
    size_t mark_count;
    mark *marks;
    char *text;
};

window *window_open(arena *a, input *in, long first_line)
{
    window *w = arena_alloc(a, 1, sizeof *w);
    w->lines = lines_open(a, in);
    w->margin = margin_pattern(a);
    w->first_line = first_line;
    w->marks = arena_alloc(a, MARKS, sizeof *w->marks);
    w->text = arena_alloc(a, CAPACITY, 1);
    return w;
}

static bool is_left_out(const window *w, const piece *line)
{
    size_t size = strlen(own_prefix);
    return line->line < w->first_line ||
           (line->size >= size && memcmp(line->text, own_prefix, size) == 0);
}

static void append(window *w, piece *line)
{
    margin_remove(line, w->margin);
    if (line->starts) {
        w->skipping = is_left_out(w, line);
    }
    if (w->skipping || (line->size == 0 && line->starts)) {
        return;
    }
    if (w->mark_count == 0 || w->marks[w->mark_count - 1].line != line->line) {
        w->marks[w->mark_count++] = (mark){w->size, line->line};
    }
    memcpy(w->text + w->size, line->text, line->size);
    w->size += line->size;
    if (line->ends) {
        w->text[w->size++] = '\n';
    }
}

/* The last mark that is not after `at`. */
static size_t find_mark(const window *w, size_t at)
{
    size_t low = 0;
    size_t high = w->mark_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (w->marks[middle].at <= at) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

static void slide(window *w)
{
    size_t dropped = w->shown - WINDOW_CONTEXT;
    size_t first = find_mark(w, dropped);
    w->mark_count -= first;
    for (size_t i = 0; i < w->mark_count; i++) {
        mark old = w->marks[first + i];
        w->marks[i] = (mark){old.at > dropped ? old.at - dropped : 0, old.line};
    }
    w->size -= dropped;
    w->shown -= dropped;
    w->origin += dropped;
    memmove(w->text, w->text + dropped, w->size);
}

bool window_next(window *w, view *out)
{
    if (w->ended) {
        return false;
    }
    if (w->shown > 0) {
        slide(w);
    }
    while (!w->ended && w->size + PIECE_LONGEST < CAPACITY) {
        piece line;
        w->ended = !lines_next(w->lines, &line);
        if (!w->ended) {
            append(w, &line);
        }
    }
    *out = (view){.all = {w->text, w->size},
                  .from = w->shown,
                  .to = w->ended ? w->size : w->size - WINDOW_CONTEXT,
                  .origin = w->origin};
    w->shown = out->to;
    return true;
}

long window_line(const window *w, size_t at)
{
    return w->marks[find_mark(w, at)].line;
}

span view_around(const view *v, size_t at, size_t before, size_t after)
{
    size_t start = at > before ? at - before : 0;
    size_t end = v->all.size - at > after ? at + after : v->all.size;
    return (span){v->all.text + start, end - start};
}

span view_line(const view *v, size_t at, size_t before, size_t after)
{
    span all = view_around(v, at, before, after);
    const char *place = v->all.text + at;
    const char *start = memrchr(all.text, '\n', (size_t)(place - all.text));
    const char *end = memchr(place, '\n', (size_t)(all.text + all.size - place));
    start = start ? start + 1 : all.text;
    end = end ? end : all.text + all.size;
    return (span){start, (size_t)(end - start)};
}
