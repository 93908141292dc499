#include "report/words.h"

#include <string.h>

#include "history/history.h"
#include "history/table.h"
#include "report/escape.h"
#include "report/report.h"

enum {
    MOST_FLAKY = 8,
    MOST_HEAVIER = 8,
    LONGEST_KERNEL = 160
};

const char *words_title(arena *a, const run_record *run)
{
    return text_format(a, "%s: run %ld, %s%s", run->name, run->number,
                       source_revision(a, &run->source), run->finished_at ? "" : " (not finished)");
}

const char *words_mark(const run_cell *c)
{
    /* What needs attention is in capitals, so that it stands out without colour too. */
    static const char *const marks[VERDICT_COUNT] = {
        [VERDICT_PENDING] = "?",     [VERDICT_PASS] = "pass",         [VERDICT_FAIL] = "FAIL",
        [VERDICT_UNSUPPORTED] = "-", [VERDICT_UNPROVEN] = "UNPROVEN", [VERDICT_ERROR] = "ERROR"};
    return c ? marks[c->result.verdict] : "";
}

const char *words_place(arena *a, const result *r)
{
    return r->file && r->file_line ? text_format(a, "%s:%ld", r->file, r->file_line) : r->file;
}

heavier_groups words_heavier(arena *a, const run_record *run)
{
    heavier_groups groups = {0};
    text_map *positions = map_new(a);
    EACH(c, &run->changes.cells[CHANGE_HEAVIER]) {
        EACH(k, &(*c)->heavier) {
            size_t at = map_position(positions, k->name);
            if (at >= groups.count) {
                LIST_ADD(a, &groups, (heavier_group){.kernel = k});
            }
            LIST_ADD(a, &groups.items[at].cells, *c);
        }
    }
    return groups;
}

const char *words_kernel(arena *a, const char *name)
{
    return strlen(name) > LONGEST_KERNEL ? text_format(a, "%.*s...", LONGEST_KERNEL, name) : name;
}

const char *words_toolchains(arena *a, const run_record *run, const cell_refs *cells)
{
    text_list parts = {0};
    EACH(axis, &run->axes) {
        text_list values = {0};
        EACH(c, cells) {
            const char *value = pairs_get(&(*c)->axes, *axis);
            text_list_add_once(a, &values, value ? value : "");
        }
        text_list_sort(&values);
        text_list_add(a, &parts, table_labels(a, *axis, &values, ", "));
    }
    return text_list_join(a, &parts, "; ");
}

/* What the run is compared with. */
static const char *earlier(arena *a, const run_record *run)
{
    return run->against.url ? source_revision(a, &run->against)
                            : text_format(a, "run %ld", run->changes.old->number);
}

text_list words_news(arena *a, const run_record *run)
{
    text_list lines = {0};
    text_list flaky = {0};
    size_t count = 0;
    EACH(c, &run->cells) {
        if (c->selected && c->flaky && count++ < MOST_FLAKY) {
            text_list_add(a, &flaky, c->id);
        }
    }
    if (count > 0) {
        text_list_add(a, &lines,
                      text_format(a, "Flaky, with different verdicts on the same inputs: %s%s",
                                  text_list_join(a, &flaky, ", "),
                                  count > MOST_FLAKY
                                      ? text_format(a, " and %zu more", count - MOST_FLAKY)
                                      : ""));
    }
    const coverage *part = &run->coverage;
    if (part->cells > 0) {
        text_list_add(a, &lines,
                      text_format(a, "Covered: %ld of %ld pairs of axis values; %ld of %s left out",
                                  part->covered, part->pairs, part->left_out,
                                  text_amount(a, (size_t)part->cells, "cell")));
    }
    if (run->changes.old) {
        text_list_add(a, &lines,
                      text_format(a, "Since %s: %s", earlier(a, run), run->changes.text));
    }
    const heavier_groups heavier = words_heavier(a, run);
    for (size_t i = 0; i < heavier.count && i < MOST_HEAVIER; i++) {
        const heavier_group *g = &heavier.items[i];
        text_list_add(a, &lines,
                      text_format(a, "Heavier with %s: %s %s", words_toolchains(a, run, &g->cells),
                                  words_kernel(a, g->kernel->name), g->kernel->text));
    }
    return lines;
}

const char *words_first_bad(arena *a, const finding *f)
{
    EACH(c, &f->cells) {
        const first_bad *guilty = &(*c)->first_bad;
        if (guilty->commit) {
            return text_format(a, "%.10s %s", guilty->commit,
                               guilty->subject ? guilty->subject : "");
        }
    }
    return NULL;
}

const verdict report_verdicts[VERDICT_COUNT] = {VERDICT_PASS,        VERDICT_FAIL,
                                                VERDICT_UNPROVEN,    VERDICT_ERROR,
                                                VERDICT_UNSUPPORTED, VERDICT_PENDING};

const char *words_log_command(arena *a, const run_record *run, const run_cell *c)
{
    return text_format(a, "cusweep log %s --run %ld", c->id, run->number);
}

const char *report_counts(arena *a, const run_record *run)
{
    text_list parts = {0};
    for (size_t i = 0; i < VERDICT_COUNT; i++) {
        size_t count = run->summary.counts[report_verdicts[i]];
        if (count > 0) {
            text_list_add(a, &parts,
                          text_format(a, "%zu %s", count, verdict_name(report_verdicts[i])));
        }
    }
    return text_list_join(a, &parts, ", ");
}

static const char *shares(arena *a, const usage *own)
{
    const struct {
        double spent;
        const char *name;
    } steps[] = {{own->configure_s, "configuring"},
                 {own->build_s, "building"},
                 {own->load_s, "load checks"}};
    double rest = own->wall_s;
    text_list parts = {0};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        rest -= steps[i].spent;
        if (steps[i].spent > 0) {
            text_list_add(
                a, &parts,
                text_format(a, "%s %.0f%%", steps[i].name, 100 * steps[i].spent / own->wall_s));
        }
    }
    text_list_add(
        a, &parts,
        text_format(a, "checkout and proof %.0f%%", rest > 0 ? 100 * rest / own->wall_s : 0));
    return text_list_join(a, &parts, ", ");
}

static text_list savings(arena *a, const effort *spent)
{
    text_list parts = {0};
    if (spent->reused > 0) {
        text_list_add(a, &parts,
                      text_format(a, "%s reused, from builds that took %s of CPU",
                                  text_amount(a, (size_t)spent->reused, "cell"),
                                  text_duration(a, spent->reused_cpu_s)));
    }
    if (spent->grouped > 0) {
        text_list_add(a, &parts,
                      text_format(a, "%s decided by %s",
                                  text_amount(a, (size_t)spent->grouped, "cell"),
                                  text_amount(a, (size_t)spent->groups, "grouped build")));
    }
    if (spent->probed > 0) {
        text_list_add(
            a, &parts,
            text_format(a, "%s without a build", text_amount(a, (size_t)spent->probed, "refusal")));
    }
    long hits = spent->own.cache_hits;
    if (hits > 0) {
        text_list_add(a, &parts,
                      text_format(a, "%ld of %ld compiles from the cache", hits,
                                  hits + spent->own.cache_misses));
    }
    return parts;
}

const char *report_effort(arena *a, const run_record *run)
{
    const effort *spent = &run->effort;
    buffer text = {0};
    buffer_print(a, &text, "Time: %s, %s", text_duration(a, run->wall_s),
                 text_amount(a, (size_t)spent->builds, "build"));
    if (spent->own.wall_s > 0) {
        buffer_print(a, &text, ", %s of CPU (%s)", text_duration(a, spent->own.cpu_s),
                     shares(a, &spent->own));
    }
    text_list saved = savings(a, spent);
    buffer_print(a, &text, "%s%s", saved.count > 0 ? "\nSaved: " : "",
                 text_list_join(a, &saved, "; "));
    return text.data;
}

const char *const report_formats[] = {"table", "json", "csv", "markdown", "junit", "github", NULL};

void report_print(FILE *to, const run_record *run, const char *format)
{
    static void (*const printers[])(FILE *, const run_record *) = {
        report_table, report_json, report_csv, report_markdown, report_junit, report_github};
    _Static_assert(COUNT_OF(printers) + 1 == COUNT_OF(report_formats), "one for each name");
    size_t chosen = COUNT_OF(printers) - 1;
    while (chosen > 0 && !text_equal(report_formats[chosen], format)) {
        chosen--;
    }
    printers[chosen](to, run);
}

/* What changed, for a terminal, a mail or a chat. */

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

static void add_heavier(writer *w, const cell_refs *cells)
{
    if (cells->count > 0) {
        heading(w, "Heavier");
    }
    size_t shown = 0;
    size_t all = 0;
    EACH(c, cells) {
        all += (size_t)(*c)->heavier.total;
        for (size_t i = 0; i < (*c)->heavier.count && !(w->markdown && shown == MOST_CELLS);
             i++, shown++) {
            const heavier_kernel *k = &(*c)->heavier.items[i];
            item(w, text_format(w->a, "%s: %s %s", code(w, (*c)->id),
                                code(w, words_kernel(w->a, k->name)), k->text));
        }
    }
    if (shown < all) {
        item(w, text_format(w->a, "and %zu more", all - shown));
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
    return run->changes.old ? text_format(a, "This is %s, compared with %s. %s", now,
                                          earlier(a, run), run->summary.text)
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
    for (change_kind kind = CHANGE_REGRESSED; kind < CHANGE_HEAVIER; kind++) {
        add_cells(&w, &run->changes.cells[kind], titles[kind]);
    }
    add_heavier(&w, &run->changes.cells[CHANGE_HEAVIER]);
    const finding_list news = history_news(a, run);
    for (size_t i = 0; i < news.count && i < MOST_FINDINGS; i++) {
        add_finding(&w, run, &news.items[i]);
    }
    return w.text.data;
}
