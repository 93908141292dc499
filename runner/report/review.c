/* A run for the reviewer of a pull request: a comment, and annotations on the source. */
#include <string.h>

#include "history/history.h"
#include "report/escape.h"
#include "report/report.h"
#include "report/words.h"

enum {
    MOST_FINDINGS = 5,
    MOST_KERNELS = 5,
    LONGEST_EVIDENCE = 300
};

static bool breaks(const run_record *run, const finding *f)
{
    EACH(c, &f->cells) {
        if (cell_breaks(run, *c)) {
            return true;
        }
    }
    return false;
}

/* Those that fail the run come first. With --against, only what the base does not have is left. */
static finding_list findings_to_tell(arena *a, const run_record *run)
{
    const finding_list all = run->against.url ? history_news(a, run) : run->findings;
    finding_list told = {0};
    EACH(f, &all) {
        if (breaks(run, f)) {
            LIST_ADD(a, &told, *f);
        }
    }
    EACH(f, &all) {
        if (!breaks(run, f) &&
            (run->against.url || f->first->result.verdict != VERDICT_UNSUPPORTED)) {
            LIST_ADD(a, &told, *f);
        }
    }
    return told;
}

static const char *extent_of(arena *a, const run_record *run, const cell_refs *cells)
{
    const char *tools = words_toolchains(a, run, cells);
    return cells->count > 1 ? text_format(a, "%s (%zu cells)", tools, cells->count) : tools;
}

static const char *standing_of(const run_record *run, const finding *f)
{
    const run_cell *c = f->cells.items[0];
    return breaks(run, f)                       ? (c->added ? "New, and fails" : "Broke")
           : c->result.verdict == VERDICT_ERROR ? "No answer"
           : c->added || c->was.verdict         ? "Fails, but is not required"
                                                : "Fails, and has no verdict at the base";
}

static void print_finding(FILE *to, const run_record *run, const finding *f)
{
    SCOPED_ARENA(a);
    const run_cell *c = f->cells.items[0];
    const char *place = words_place(a, &c->result);
    const char *evidence = c->result.evidence ? c->result.evidence : "";
    fprintf(to, "\n**%s: %s**%s%s\n\n", standing_of(run, f), escape_markdown(a, finding_title(f)),
            place ? ", at " : "", place ? escape_markdown_code(a, place) : "");
    fprintf(to, "- With %s\n", escape_markdown(a, extent_of(a, run, &f->cells)));
    fprintf(to, "- %s\n",
            escape_markdown_code(a, text_format(a, "%.*s", LONGEST_EVIDENCE, evidence)));
    if (c->nearest_pass.text) {
        fprintf(to, "- It still %s\n", escape_markdown(a, c->nearest_pass.text));
    } else if (c->result.verdict != VERDICT_FAIL) {
        fprintf(to, "- Advice: %s\n", escape_markdown(a, c->result.advice));
    }
}

static void print_heavier(FILE *to, arena *a, const run_record *run)
{
    const heavier_groups heavier = words_heavier(a, run);
    fputs(heavier.count > 0 ? "\n**Heavier kernels**\n\n" : "", to);
    for (size_t i = 0; i < heavier.count && i < MOST_KERNELS; i++) {
        const heavier_group *g = &heavier.items[i];
        fprintf(to, "- %s %s; with %s\n", escape_markdown_code(a, words_kernel(a, g->kernel->name)),
                g->kernel->text, escape_markdown(a, words_toolchains(a, run, &g->cells)));
    }
    fputs(heavier.count > MOST_KERNELS ? "- and more\n" : "", to);
}

static void print_cells(FILE *to, arena *a, const run_record *run, const char *label,
                        const cell_refs *cells)
{
    if (cells->count > 0) {
        fprintf(to, "\n%s: %s\n", label, escape_markdown(a, extent_of(a, run, cells)));
    }
}

void report_comment(FILE *to, const run_record *run)
{
    SCOPED_ARENA(a);
    fprintf(to, "### %s\n",
            escape_markdown(a, text_format(a, "%s: %s", run->name, run->summary.text)));
    const finding_list told = findings_to_tell(a, run);
    for (size_t i = 0; i < told.count && i < MOST_FINDINGS; i++) {
        print_finding(to, run, &told.items[i]);
    }
    if (told.count > MOST_FINDINGS) {
        fprintf(to, "\nAnd %s.\n", text_amount(a, told.count - MOST_FINDINGS, "more finding"));
    }
    print_heavier(to, a, run);
    cell_refs as_before = {0};
    EACH(c, &run->cells) {
        if (verdict_breaks(c->result.verdict, c->need) && verdict_is_bad(c->was.verdict)) {
            LIST_ADD(a, &as_before, c);
        }
    }
    print_cells(to, a, run, "**Fixed**", &run->changes.cells[CHANGE_FIXED]);
    print_cells(to, a, run, "Fails at the base too", &as_before);
    const char *left_out =
        run->coverage.left_out > 0 ? text_format(a, ", %ld left out", run->coverage.left_out) : "";
    fprintf(to, "\nRun %ld, %s: %s%s.\n", run->number,
            escape_markdown(a, source_revision(a, &run->source)), report_counts(a, run), left_out);
}

/* A command is one line, and the runner decodes these. */
static const char *encoded(arena *a, const char *text, const char *special)
{
    buffer out = {0};
    for (const char *at = text; *at; at++) {
        if (strchr(special, *at)) {
            buffer_print(a, &out, "%%%02X", (unsigned)*at);
        } else {
            buffer_add(a, &out, at, 1);
        }
    }
    return buffer_text(&out);
}

static void annotate(FILE *to, const char *level, const result *at, const char *title,
                     const text_list *lines)
{
    SCOPED_ARENA(a);
    static const char in_property[] = "%:,";
    fprintf(to, "::%s ", level);
    if (at && at->file) {
        fprintf(to, "file=%s,", encoded(a, escape_line(a, at->file), in_property));
    }
    if (at && at->file && at->file_line > 0) {
        fprintf(to, "line=%ld,", at->file_line);
    }
    fprintf(to, "title=%s::", encoded(a, escape_line(a, title), in_property));
    EACH(line, lines) {
        fprintf(to, "%s%s", line == lines->items ? "" : "%0A",
                encoded(a, escape_line(a, *line), "%"));
    }
    fputc('\n', to);
}

void report_github(FILE *to, const run_record *run)
{
    SCOPED_ARENA(a);
    const finding_list told = findings_to_tell(a, run);
    EACH(f, &told) {
        const result *r = &f->cells.items[0]->result;
        text_list lines = {0};
        text_list_add_all(a, &lines, text_format(a, "With %s", extent_of(a, run, &f->cells)),
                          r->evidence, r->advice, NULL);
        annotate(to, breaks(run, f) ? "error" : "warning", r, finding_title(f), &lines);
    }
    const heavier_groups heavier = words_heavier(a, run);
    for (size_t i = 0; i < heavier.count && i < MOST_KERNELS; i++) {
        const heavier_group *g = &heavier.items[i];
        text_list lines = {0};
        text_list_add_all(
            a, &lines, text_format(a, "With %s", words_toolchains(a, run, &g->cells)),
            text_format(a, "%s %s", words_kernel(a, g->kernel->name), g->kernel->text), NULL);
        annotate(to, "notice", NULL, "A kernel became heavier", &lines);
    }
    fprintf(to, "cusweep: %s\n", report_counts(a, run));
}
