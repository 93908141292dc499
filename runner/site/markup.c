#include "site/markup.h"

#include <assert.h>
#include <stdarg.h>
#include <string.h>

#include "base/asset.h"

#define HEADING "<!-- part: "

enum {
    MOST_PAIRS = 32
};

typedef struct {
    const char *names[MOST_PAIRS], *texts[MOST_PAIRS];
    size_t count;
} fillings;

static void read_parts(text_map *parts, const char *file)
{
    arena *a = parts->a;
    for (const char *at = strstr(file, HEADING); at;) {
        const char *name = text_after(a, at, HEADING, " ");
        const char *body = at + strcspn(at, "\n");
        at = strstr(body, HEADING);
        map_set(parts, name, text_trim(a, at ? text_slice(a, body, (size_t)(at - body)) : body));
    }
}

markup markup_open(arena *a)
{
    text_map *parts = map_new(a);
    for (const asset *row = asset_table; row->name; row++) {
        if (text_starts(row->name, "web/parts/")) {
            read_parts(parts, row->text);
        }
    }
    return (markup){.a = a, .parts = parts};
}

markup markup_piece(const markup *like)
{
    return (markup){.a = like->a, .parts = like->parts};
}

/* NULL for a character that stands for itself. XML cannot hold control characters at all. */
static const char *entity(char c)
{
    switch (c) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    default:
        return (unsigned char)c < ' ' && c != '\n' && c != '\t' ? "&#xfffd;" : NULL;
    }
}

static void add_escaped(markup *m, const char *text)
{
    for (const char *at = text;; at++) {
        const char *escape = entity(*at);
        if (!escape) {
            continue;
        }
        buffer_add(m->a, &m->text, text, (size_t)(at - text));
        if (!*at) {
            return;
        }
        buffer_add(m->a, &m->text, escape, strlen(escape));
        text = at + 1;
    }
}

static const char *text_of(const fillings *given, const char *name, size_t size)
{
    for (size_t i = 0; i < given->count; i++) {
        if (strncmp(given->names[i], name, size) == 0 && given->names[i][size] == '\0') {
            return given->texts[i] ? given->texts[i] : "";
        }
    }
    return "";
}

static const char *skip_section(const char *at, const char *name, size_t size)
{
    do {
        at = strstr(at, "{{/");
        assert(at);
        at += strlen("{{/");
    } while (strncmp(at, name, size + strlen("}}")) != 0);
    return at + size + strlen("}}");
}

/* Fills the place at `open`, and returns where the part goes on. */
static const char *fill_place(markup *m, const char *open, const fillings *given)
{
    const char *name = open + strlen("{{");
    const char *kind = strchr("&?/", *name) ? name++ : "";
    size_t size = strcspn(name, "}");
    const char *text = text_of(given, name, size);
    const char *rest = name + size + strlen("}}");
    if (*kind == '&') {
        buffer_add(m->a, &m->text, text, strlen(text));
    } else if (!*kind) {
        add_escaped(m, text);
    }
    return *kind == '?' && !*text ? skip_section(rest, name, size) : rest;
}

void markup_add(markup *m, const char *part, ...)
{
    fillings given = {.count = 0};
    va_list args;
    va_start(args, part);
    for (const char *name; (name = va_arg(args, const char *)); given.count++) {
        assert(given.count < MOST_PAIRS);
        given.names[given.count] = name;
        given.texts[given.count] = va_arg(args, const char *);
    }
    va_end(args);
    const char *at = map_get(m->parts, part);
    assert(at);
    for (const char *open; (open = strstr(at, "{{")); at = fill_place(m, open, &given)) {
        buffer_add(m->a, &m->text, at, (size_t)(open - at));
    }
    buffer_add(m->a, &m->text, at, strlen(at));
}

const char *markup_each(const markup *m, const char *part, const text_list *texts)
{
    markup items = markup_piece(m);
    EACH(text, texts) {
        markup_add(&items, part, "text", *text, NULL);
    }
    return items.text.data;
}

const char *markup_number(const markup *m, double number)
{
    return text_format(m->a, "%.0f", number);
}

const char *markup_if(bool condition)
{
    return condition ? "yes" : NULL;
}
