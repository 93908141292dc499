/* What changed, for a terminal, a mail or a chat. */
#include "report/changes.h"
#include "report/escape.h"

enum {
    MOST_CELLS = 20, /* of one list in Markdown: a chat limits a message's length */
    MOST_FINDINGS = 10
};

typedef struct {
    arena *a;
    bool markdown;
    buffer text;
} writer;

static const char *prose(const writer *w, const char *text)
{
    return w->markdown ? escape_markdown(w->a, text) : escape_line(w->a, text);
}

static const char *code(const writer *w, const char *text)
{
    return w->markdown ? escape_markdown_code(w->a, text) : escape_line(w->a, text);
}

static void heading(writer *w, const char *title)
{
    buffer_print(w->a, &w->text, w->markdown ? "\n**%s**\n\n" : "\n%s:\n", title);
}

static void item(writer *w, const char *text)
{
    buffer_print(w->a, &w->text, "%s%s\n", w->markdown ? "- " : "  ", text);
}

static const char *state_of(arena *a, const json_t *side)
{
    const char *why = document_text(side, "cause");
    const char *name = document_text(side, "verdict");
    return why ? text_format(a, "%s (%s)", name, why) : name;
}

static const char *describe_cell(const writer *w, const json_t *diff, const char *id)
{
    arena *a = w->a;
    const json_t *moved = json_object_get(json_object_get(diff, "cells"), id);
    const json_t *old = json_object_get(moved, "old");
    if (!moved) {
        return code(w, id);
    }
    const char *was = json_is_object(old) ? text_format(a, ", was %s in run %.0f", state_of(a, old),
                                                        document_number(old, "run"))
                                          : "";
    return text_format(a, "%s: %s%s", code(w, id), state_of(a, json_object_get(moved, "new")), was);
}

static void add_cells(writer *w, const json_t *diff, const char *key, const char *title)
{
    text_list ids = document_texts(w->a, diff, key);
    size_t shown = w->markdown && ids.count > MOST_CELLS ? MOST_CELLS : ids.count;
    if (ids.count > 0) {
        heading(w, title);
    }
    for (size_t i = 0; i < shown; i++) {
        item(w, describe_cell(w, diff, ids.items[i]));
    }
    if (shown < ids.count) {
        item(w, text_format(w->a, "and %zu more", ids.count - shown));
    }
}

static const json_t *first_bad_of(const json_t *diff, const text_list *ids)
{
    for (size_t i = 0; i < ids->count; i++) {
        const json_t *moved = json_object_get(json_object_get(diff, "cells"), ids->items[i]);
        const json_t *guilty = json_object_get(json_object_get(moved, "new"), "first_bad");
        if (json_is_object(guilty)) {
            return guilty;
        }
    }
    return NULL;
}

static void add_finding(writer *w, const json_t *diff, const json_t *finding)
{
    arena *a = w->a;
    text_list ids = document_texts(a, finding, "cells");
    heading(w, text_format(a, "%s, %zu %s", prose(w, document_text(finding, "title")), ids.count,
                           ids.count == 1 ? "cell" : "cells"));
    item(w, code(w, document_text(finding, "evidence")));
    item(w, prose(w, document_text(finding, "advice")));
    const json_t *guilty = first_bad_of(diff, &ids);
    if (guilty) {
        item(w, text_format(a, "First bad commit: %.10s %s", document_text(guilty, "commit"),
                            prose(w, document_text(guilty, "subject"))));
    }
    item(w, code(w, text_format(a, "cusweep log %s --run %.0f", ids.items[0],
                                document_number(json_object_get(diff, "new"), "run"))));
}

const char *changes_subject(arena *a, const json_t *diff)
{
    const json_t *said =
        json_is_object(json_object_get(diff, "old")) ? diff : json_object_get(diff, "summary");
    return escape_line(a, text_format(a, "%s, run %.0f: %s", document_text(diff, "name"),
                                      document_number(json_object_get(diff, "new"), "run"),
                                      document_text(said, "text")));
}

static const char *sides(arena *a, const json_t *diff)
{
    const json_t *old = json_object_get(diff, "old");
    const char *now = report_revision(a, json_object_get(diff, "new"));
    return json_is_object(old)
               ? text_format(a, "This is %s, compared with run %.0f. %s", now,
                             document_number(old, "run"),
                             document_text(json_object_get(diff, "summary"), "text"))
               : text_format(a, "This is %s. %s", now, document_text(diff, "text"));
}

const char *changes_text(arena *a, const json_t *diff, bool markdown)
{
    static const char *const lists[][2] = {
        {"regressed", "Regressed"},
        {"fixed", "Fixed"},
        {"changed", "Another verdict"},
        {"errors", "No answer now"},
        {"recovered", "An answer again"},
        {"added", "New"},
        {"gone", "Gone"},
        {"flaky", "Flaky: the same inputs gave different verdicts"}};
    writer w = {.a = a, .markdown = markdown};
    buffer_print(a, &w.text, markdown ? "### %s\n\n%s\n" : "%s\n%s\n",
                 prose(&w, changes_subject(a, diff)), prose(&w, sides(a, diff)));
    text_list differences = document_texts(a, diff, "differences");
    for (size_t i = 0; i < differences.count; i++) {
        buffer_print(a, &w.text, "%s\n", prose(&w, differences.items[i]));
    }
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        add_cells(&w, diff, lists[i][0], lists[i][1]);
    }
    const json_t *findings = json_object_get(diff, "findings");
    for (size_t i = 0; i < json_array_size(findings) && i < MOST_FINDINGS; i++) {
        add_finding(&w, diff, json_array_get(findings, i));
    }
    return w.text.data;
}
