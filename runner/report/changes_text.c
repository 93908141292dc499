/* What changed, for a terminal, a mail or a chat. */
#include "history/history.h"
#include "report/escape.h"
#include "report/report.h"
#include "report/words.h"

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

static const char *state_of(arena *a, verdict v, cause why)
{
    return why ? text_format(a, "%s (%s)", verdict_name(v), cause_id(why)) : verdict_name(v);
}

static const char *describe_cell(const writer *w, const run_cell *c)
{
    arena *a = w->a;
    if (!c->change) {
        return code(w, c->id);
    }
    const char *was = c->was.verdict
                          ? text_format(a, ", was %s in run %ld",
                                        state_of(a, c->was.verdict, c->was.cause), c->was.run)
                          : "";
    return text_format(a, "%s: %s%s", code(w, c->id),
                       state_of(a, c->result.verdict, c->result.cause), was);
}

static void add_cells(writer *w, const cell_refs *cells, const char *title)
{
    size_t shown = w->markdown && cells->count > MOST_CELLS ? MOST_CELLS : cells->count;
    if (cells->count > 0) {
        heading(w, title);
    }
    for (size_t i = 0; i < shown; i++) {
        item(w, describe_cell(w, cells->items[i]));
    }
    if (shown < cells->count) {
        item(w, text_format(w->a, "and %zu more", cells->count - shown));
    }
}

static void add_finding(writer *w, const run_record *run, const finding *f)
{
    arena *a = w->a;
    heading(w, text_format(a, "%s, %s", prose(w, finding_title(f)),
                           text_amount(a, f->cells.count, "cell")));
    item(w, code(w, f->first->result.evidence));
    item(w, prose(w, f->first->result.advice));
    const char *guilty = words_first_bad(a, f);
    if (guilty) {
        item(w, text_format(a, "First bad commit: %s", prose(w, guilty)));
    }
    item(w, code(w, words_log_command(a, run, f->cells.items[0])));
}

const char *changes_subject(arena *a, const run_record *run)
{
    return escape_line(a, text_format(a, "%s, run %ld: %s", run->name, run->number,
                                      run->changes.old ? run->changes.text : run->summary.text));
}

static const char *sides(arena *a, const run_record *run)
{
    const char *now = source_revision(a, &run->source);
    return run->changes.old ? text_format(a, "This is %s, compared with run %ld. %s", now,
                                          run->changes.old->number, run->summary.text)
                            : text_format(a, "This is %s. %s", now, run->changes.text);
}

const char *changes_text(arena *a, const run_record *run, bool markdown)
{
    static const char *const titles[CHANGE_KINDS] = {
        [CHANGE_REGRESSED] = "Regressed",
        [CHANGE_FIXED] = "Fixed",
        [CHANGE_VERDICT] = "Another verdict",
        [CHANGE_ERROR] = "No answer now",
        [CHANGE_RECOVERED] = "An answer again",
        [CHANGE_ADDED] = "New",
        [CHANGE_GONE] = "Gone",
        [CHANGE_FLAKY] = "Flaky: the same inputs gave different verdicts"};
    writer w = {.a = a, .markdown = markdown};
    buffer_print(a, &w.text, markdown ? "### %s\n\n%s\n" : "%s\n%s\n",
                 prose(&w, changes_subject(a, run)), prose(&w, sides(a, run)));
    EACH(difference, &run->changes.differences) {
        buffer_print(a, &w.text, "%s\n", prose(&w, *difference));
    }
    for (change_kind kind = CHANGE_REGRESSED; kind < CHANGE_KINDS; kind++) {
        add_cells(&w, &run->changes.cells[kind], titles[kind]);
    }
    const finding_list news = history_news(a, run);
    for (size_t i = 0; i < news.count && i < MOST_FINDINGS; i++) {
        add_finding(&w, run, &news.items[i]);
    }
    return w.text.data;
}
