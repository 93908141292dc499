#include "site/markup.h"

#include <assert.h>
#include <stdarg.h>
#include <string.h>

#include "base/asset.h"
#include "report/report.h"
#include "site/pages.h"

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

/* What every page has. */

const char *frame_mood(status code)
{
    return code == STATUS_OK ? "pass" : code == STATUS_FAILED ? "fail" : "error";
}

void frame_add(markup *m, const place *at, const char *kind, const char *name, const markup *body,
               json_t *data)
{
    document_set_text(data, "root", at->root);
    document_set_text(data, "home", at->home);
    if (at->first_home) {
        json_object_set_new(data, "homes", document_strings(&at->homes));
        document_set_text(data, "firstHome", at->first_home);
    }
    /* With no "<", nothing in it can end the element that holds it. */
    const char *text =
        text_replace(m->a, document_dump(m->a, document_own(m->a, data)), "<", "\\u003c");
    bool is_history = text_equal(kind, "history");
    markup_add(m, "frame", "name", name, "root", at->root, "home", at->home, "assets", at->assets,
               "matrix", markup_if(at->home), "several", markup_if(at->several), "on-latest",
               markup_if(at->latest), "on-history", markup_if(is_history), "on-projects",
               markup_if(!at->home), "body", body->text.data, "data", text, "version",
               CUSWEEP_VERSION, NULL);
}

/* It is built from the host and the path alone, so no credential can be part of it. */
static const char *commit_address(arena *a, const source *from)
{
    const char *url = from->url;
    const char *commit = from->commit;
    if (!url || !commit || !text_starts(url, "https://")) {
        return NULL;
    }
    const char *host = text_after(a, url, "https://", "/");
    const char *path = text_after(a, url, host, "?#");
    if (!text_among(host, source_forges)) {
        return NULL;
    }
    size_t size = strlen(path) - text_ends(path, "/");
    size -= text_ends(path, ".git") ? strlen(".git") : 0;
    return text_format(a, "https://%s%.*s/commit/%s", host, (int)size, path, commit);
}

void frame_add_revision(markup *m, const run_record *run)
{
    markup_add(m, "revision", "href", commit_address(m->a, &run->source), "text",
               source_revision(m->a, &run->source), NULL);
}

void frame_add_shares(markup *m, const size_t counts[VERDICT_COUNT])
{
    markup shares = markup_piece(m);
    size_t total = 0;
    for (size_t i = 0; i < VERDICT_COUNT; i++) {
        verdict v = report_verdicts[i];
        if (counts[v] > 0) {
            markup_add(&shares, "share", "verdict", verdict_name(v), "from",
                       markup_number(m, (double)total), "count",
                       markup_number(m, (double)counts[v]), NULL);
        }
        total += counts[v];
    }
    markup_add(m, "shares", "total", markup_number(m, (double)total), "shares", shares.text.data,
               NULL);
}

void frame_add_counts(markup *m, const size_t counts[VERDICT_COUNT])
{
    markup items = markup_piece(m);
    for (size_t i = 0; i < VERDICT_COUNT; i++) {
        verdict v = report_verdicts[i];
        if (counts[v] > 0) {
            markup_add(&items, "count", "verdict", verdict_name(v), "count",
                       markup_number(m, (double)counts[v]), NULL);
        }
    }
    markup_add(m, "counts", "items", items.text.data, NULL);
}
