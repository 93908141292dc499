/* A run as Markdown, for release notes, a pull request or a CI job's summary. */
#include "report/escape.h"
#include "report/report.h"
#include "report/sheet.h"
#include "report/words.h"

static void print_row(FILE *to, const text_list *fields)
{
    for (size_t i = 0; i < fields->count; i++) {
        SCOPED_ARENA(a);
        fprintf(to, "| %s ", escape_markdown(a, fields->items[i]));
    }
    fputs("|\n", to);
}

static void print_head(FILE *to, const text_list *names)
{
    fputc('\n', to);
    print_row(to, names);
    for (size_t i = 0; i < names->count; i++) {
        fputs("| --- ", to);
    }
    fputs("|\n", to);
}

static void print_named_head(FILE *to, const char *names)
{
    SCOPED_ARENA(a);
    text_list list = text_split(a, names, ",");
    print_head(to, &list);
}

static void print_grid_row(FILE *to, const facet *f, const char *cuda, const char *gcc)
{
    SCOPED_ARENA(a);
    text_list fields = {0};
    text_list_add_all(a, &fields, cuda, gcc, NULL);
    bool any = false;
    for (size_t i = 0; i < f->targets.count; i++) {
        const json_t *row = facet_cell(f, gcc, cuda, f->targets.items[i]);
        verdict v = verdict_parse(document_text(row, "verdict"));
        bool quiet = v == VERDICT_PENDING || v == VERDICT_UNSUPPORTED;
        text_list_add(a, &fields, !row ? "" : quiet ? verdict_name(v) : words_mark(row));
        any |= row != NULL;
    }
    if (any) {
        print_row(to, &fields);
    }
}

static void print_facet(FILE *to, arena *a, const facet *f)
{
    if (*f->title) {
        fprintf(to, "\n### %s\n", escape_markdown(a, f->title));
    }
    text_list names = {0};
    text_list_add_all(a, &names, "CUDA", "gcc", NULL);
    text_list_extend(a, &names, &f->targets);
    print_head(to, &names);
    for (size_t i = 0; i < f->cudas.count; i++) {
        for (size_t j = 0; j < f->gccs.count; j++) {
            print_grid_row(to, f, f->cudas.items[i], f->gccs.items[j]);
        }
    }
}

static void print_item(FILE *to, const char *label, const char *text)
{
    SCOPED_ARENA(a);
    if (text && *text) {
        fprintf(to, "- %s: %s\n", label, escape_markdown(a, text));
    }
}

static void print_finding(FILE *to, const json_t *run, const json_t *finding, const char *first_bad)
{
    SCOPED_ARENA(a);
    text_list cells = document_texts(a, finding, "cells");
    text_list notes = document_texts(a, finding, "notes");
    fprintf(to, "\n### %s: %s\n\n", document_text(finding, "verdict"),
            escape_markdown(a, document_text(finding, "title")));
    print_item(to, text_format(a, "%zu %s", cells.count, cells.count == 1 ? "cell" : "cells"),
               document_text(finding, "extent"));
    fprintf(to, "- Evidence: %s\n", escape_markdown_code(a, document_text(finding, "evidence")));
    print_item(to, "Advice", document_text(finding, "advice"));
    print_item(to, "Notes", text_list_join(a, &notes, "; "));
    print_item(to, "Nearest pass", document_text(json_object_get(finding, "nearest_pass"), "text"));
    print_item(to, "First bad commit", first_bad);
    fprintf(to, "- Log: %s\n",
            escape_markdown_code(a, text_format(a, "cusweep log %s --run %.0f", cells.items[0],
                                                document_number(run, "run"))));
}

static void print_toolchains(FILE *to, arena *a, const table *t)
{
    static const char *const tools[] = {"gcc", "cuda", "torch", "python", "packages"};
    json_t *seen = document_own(a, json_object());
    for (size_t i = 0; i < COUNT_OF(tools) * t->count; i++) {
        SCOPED_ARENA(scratch);
        const char *tool = tools[i / t->count];
        const json_t *row = t->items[i % t->count].cell;
        const char *fields[] = {tool, sheet_text(scratch, json_object_get(row, "resolved"), tool),
                                sheet_text(scratch, json_object_get(row, "fingerprints"), tool)};
        const text_list line = {fields, COUNT_OF(fields)};
        size_t known = json_object_size(seen);
        if ((*fields[1] || *fields[2]) &&
            document_position(seen, text_list_join(scratch, &line, " ")) == known) {
            if (known == 0) {
                print_named_head(to, "tool,version,fingerprint");
            }
            print_row(to, &line);
        }
    }
}

static void print_artifacts(FILE *to, const table *t)
{
    static const char *const keys[] = {"path", "size", "sha256", "glibc", "glibcxx", "cxxabi"};
    size_t printed = 0;
    for (const entry *e = t->items; e < t->items + t->count; e++) {
        const json_t *files = json_object_get(e->cell, "files");
        for (size_t i = 0; i < json_array_size(files); i++) {
            SCOPED_ARENA(a);
            text_list fields = {0};
            text_list_add(a, &fields, document_text(e->cell, "id"));
            for (size_t j = 0; j < COUNT_OF(keys); j++) {
                text_list_add(a, &fields, sheet_text(a, json_array_get(files, i), keys[j]));
            }
            if (printed++ == 0) {
                print_named_head(to, "cell,artifact,bytes,SHA-256,GLIBC,GLIBCXX,CXXABI");
            }
            print_row(to, &fields);
        }
    }
}

static void print_record(FILE *to, arena *a, const json_t *run, const table *t)
{
    fputs("\n## Record\n\n", to);
    sheet s = sheet_of_run(a, run);
    for (size_t i = 0; i < s.count; i++) {
        print_item(to, s.items[i].name, s.items[i].value);
    }
    print_toolchains(to, a, t);
    print_artifacts(to, t);
}

static void print_opening(FILE *to, arena *a, const json_t *run, const table *t)
{
    fprintf(to, "# %s\n\n%s (%s)\n\n", escape_markdown(a, words_title(a, run)),
            document_text(json_object_get(run, "summary"), "text"), report_counts(a, run));
    text_list sentences = document_texts(a, json_object_get(run, "support"), "sentences");
    for (size_t i = 0; i < sentences.count; i++) {
        fprintf(to, "- %s\n", escape_markdown(a, sentences.items[i]));
    }
    text_list news = words_news(a, run, t);
    for (size_t i = 0; i < news.count; i++) {
        fprintf(to, "\n%s\n", escape_markdown(a, news.items[i]));
    }
}

void report_markdown(FILE *to, const json_t *run, terminal screen)
{
    (void)screen;
    SCOPED_ARENA(a);
    table t = table_of(a, run);
    print_opening(to, a, run, &t);
    fputs("\n## Grid\n", to);
    facet_list facets = table_facets(a, &t);
    for (size_t i = 0; i < facets.count; i++) {
        print_facet(to, a, &facets.items[i]);
    }
    const json_t *findings = json_object_get(run, "findings");
    const char **first_bad = words_first_bad(a, run, &t);
    fputs(json_array_size(findings) > 0 ? "\n## Findings\n" : "", to);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        print_finding(to, run, json_array_get(findings, i), first_bad[i]);
    }
    print_record(to, a, run, &t);
}
