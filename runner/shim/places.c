#include "shim/places.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

enum {
    MOST_MARKERS = 10000, /* cicc's time grows with their square */
    SMALL_BERTH = 1 << 12,
    LARGE_BERTH = 1 << 18,
    MOST_BLANK_LINES = 1 << 22
};

/* How often a file's lines are numbered afresh. */
typedef enum {
    AFRESH_NEVER,
    AFRESH_EACH_PARAGRAPH,
    AFRESH_EACH_LINE
} renumbering;

typedef struct {
    arena *a;
    const char *own;
    buffer out;
    renumbering how;
    bool in_system;
    long line, last_line; /* in the present file: of what comes next, and of the last code */
    bool open;            /* the last line of `out` may go on */
    size_t markers;
    bool in_own, own_berth; /* the present file is the project's; the present berth has its code */
    size_t berth;           /* where that begins in `out` */
    size_t blank_lines;
} mover;

/* Where a lambda is given to a template, its line in the whole text is handed on too, whatever the
 * markers say. So each stretch of the project's code, and what lies between two, is filled up to a
 * round number of lines: one that grows then moves no other. */
static void end_berth(mover *m)
{
    buffer_add(m->a, &m->out, "\n", m->open);
    m->open = false;
    size_t lines = 0;
    for (size_t i = m->berth; i < m->out.size; i++) {
        lines += m->out.data[i] == '\n';
    }
    size_t unit = lines < SMALL_BERTH ? SMALL_BERTH : LARGE_BERTH;
    for (size_t left = unit - lines % unit; left > 0 && m->blank_lines < MOST_BLANK_LINES; left--) {
        buffer_add(m->a, &m->out, "\n", 1);
        m->blank_lines++;
    }
    m->berth = m->out.size;
    m->own_berth = !m->own_berth;
}

static bool is_own(const mover *m, const char *file)
{
    return *file == '/' ? path_below(file, m->own) != NULL : *file != '<';
}

static renumbering renumbering_of(const mover *m, const char *file)
{
    if (fnmatch("*/c++?(/*)/@(move.h|std_abs.h|new|cmath|initializer_list|stl_algobase.h)", file,
                FNM_EXTMATCH) == 0) {
        return AFRESH_EACH_LINE;
    }
    return is_own(m, file) || fnmatch("*/c++?(/*)/@(limits|array)", file, FNM_EXTMATCH) == 0
               ? AFRESH_EACH_PARAGRAPH
               : AFRESH_NEVER;
}

static void add_line(mover *m, const char *line, size_t size)
{
    buffer_add(m->a, &m->out, "\n", m->open);
    buffer_add(m->a, &m->out, line, size);
    buffer_add(m->a, &m->out, "\n", 1);
    m->open = false;
}

/* Within a file, gcc also breaks a line at each macro of a system header, as it sees fit. */
static void take_marker(mover *m, const char *line, const char *end, const char *flags)
{
    const char *file = text_after(m->a, line, "\"", "\"\n");
    renumbering how = renumbering_of(m, file);
    m->line = strtol(line + strlen("# "), NULL, 10);
    if (how && how == m->how && !memchr(flags, '1', (size_t)(end - flags)) &&
        !memchr(flags, '2', (size_t)(end - flags))) {
        return;
    }
    if (m->own_berth) {
        end_berth(m);
    }
    add_line(m, line, (size_t)(end - line));
    m->how = how;
    m->in_own = is_own(m, file);
    m->in_system = memchr(flags, '3', (size_t)(end - flags));
    m->last_line = -1;
}

static bool could_join(char one, char other)
{
    static const char operators[] = "+-*/%&|^<>=!~?:.#";
    static const char apart[] = "()[]{},; \n";
    bool numbers = (strchr("eEpP", one) && strchr("+-", other)) || one == '.' || other == '.';
    return !strchr(apart, one) && !strchr(apart, other) &&
           (numbers || !strchr(operators, one) == !strchr(operators, other));
}

/* Only the spaces that part two tokens stay, unless there may be a literal. */
static void add_squeezed(mover *m, const char *line, const char *end)
{
    bool literal =
        memchr(line, '"', (size_t)(end - line)) || memchr(line, '\'', (size_t)(end - line));
    for (const char *at = line; (at += strspn(at, " \t")) < end;) {
        size_t size = literal ? (size_t)(end - at) : strcspn(at, " \t\n");
        buffer_add(m->a, &m->out, " ", m->open && could_join(m->out.data[m->out.size - 1], *at));
        buffer_add(m->a, &m->out, at, size);
        m->open = true;
        at += size;
    }
}

static void take_code(mover *m, const char *line, const char *end)
{
    bool is_directive = line[strspn(line, " \t")] == '#';
    if (m->in_own && !m->own_berth) {
        end_berth(m);
    }
    if (m->line != m->last_line || is_directive || !m->open) {
        buffer_add(m->a, &m->out, "\n", m->open);
        m->open = false;
        if (m->how == AFRESH_EACH_LINE || m->line > m->last_line + 1 || m->last_line < 0) {
            buffer_print(m->a, &m->out, "# 1 \"" NOWHERE "\"%s\n", m->in_system ? " 3" : "");
            m->markers++;
        }
    }
    m->last_line = m->line;
    if (is_directive) {
        add_line(m, line, (size_t)(end - line));
    } else {
        add_squeezed(m, line, end);
    }
}

/* The end of the line or, where raw strings begin in it, of that in which the last one ends. */
static const char *end_of_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    for (const char *at = line; (at = memmem(at, (size_t)(end - at), "R\"", 2));) {
        SCOPED_ARENA(a);
        const char *closing = text_format(a, ")%.*s\"", (int)strcspn(at + 2, "(\" \n"), at + 2);
        const char *found = at[strlen(closing)] == '(' ? strstr(at, closing) : NULL;
        at = found ? found + strlen(closing) : at + 2;
        end = at > end ? strchrnul(at, '\n') : end;
    }
    return end;
}

buffer places_remove(arena *a, const char *text, const char *own)
{
    if (strstr(text, "__builtin_LINE") || strstr(text, "__builtin_FILE") ||
        strstr(text, "__builtin_COLUMN") || strstr(text, "__builtin_source_location")) {
        return (buffer){0};
    }
    mover m = {.a = a, .own = own};
    for (const char *end = NULL; *text; text = end + (*end == '\n')) {
        bool is_marker = text_starts(text, "# ") && isdigit((unsigned char)text[2]);
        end = is_marker ? strchrnul(text, '\n') : end_of_line(text);
        const char *quote = is_marker ? memrchr(text, '"', (size_t)(end - text)) : NULL;
        if (quote) {
            take_marker(&m, text, end, quote);
            continue;
        }
        if (!m.how) {
            add_line(&m, text, (size_t)(end - text));
        } else if (text + strspn(text, " \t") < end) {
            take_code(&m, text, end);
        }
        m.line++;
    }
    buffer_add(a, &m.out, "\n", m.open);
    return m.markers <= MOST_MARKERS ? m.out : (buffer){0};
}
