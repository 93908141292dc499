/* A run as Markdown, for release notes, a pull request or a CI job's summary. */
#include "history/table.h"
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

static bool has_only_gcc(const facet *f)
{
    return text_equal(compiler_kind(f->gccs.items[f->gccs.count - 1]), "gcc");
}

static void print_grid_row(FILE *to, const facet *f, const char *cuda, const char *gcc)
{
    SCOPED_ARENA(a);
    text_list fields = {0};
    text_list_add_all(a, &fields, cuda, has_only_gcc(f) ? gcc : table_label(a, "gcc", gcc), NULL);
    bool any = false;
    for (size_t i = 0; i < f->targets.count; i++) {
        const run_cell *row = facet_cell(f, gcc, cuda, f->targets.items[i]);
        verdict v = row ? row->result.verdict : VERDICT_PENDING;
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
    text_list_add_all(a, &names, "CUDA", has_only_gcc(f) ? "gcc" : "compiler", NULL);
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

static void print_finding(FILE *to, const run_record *run, const finding *f)
{
    SCOPED_ARENA(a);
    const result *r = &f->first->result;
    fprintf(to, "\n### %s: %s\n\n", verdict_name(r->verdict), escape_markdown(a, finding_title(f)));
    print_item(to, text_amount(a, f->cells.count, "cell"), f->extent);
    fprintf(to, "- Evidence: %s\n", escape_markdown_code(a, r->evidence));
    print_item(to, "Advice", r->advice);
    print_item(to, "Notes", text_list_join(a, &r->notes, "; "));
    print_item(to, "Nearest pass", f->first->nearest_pass.text);
    print_item(to, "First bad commit", words_first_bad(a, f));
    fprintf(to, "- Log: %s\n", escape_markdown_code(a, words_log_command(a, run, f->first)));
}

static void print_toolchains(FILE *to, arena *a, const table *t)
{
    static const char *const tools[] = {"gcc",   "clang",  "libstdc++", "cuda",
                                        "torch", "python", "packages"};
    text_map *seen = map_new(a);
    for (size_t i = 0; i < COUNT_OF(tools) * t->count; i++) {
        SCOPED_ARENA(scratch);
        const char *tool = tools[i / t->count];
        const run_cell *c = t->items[i % t->count].cell;
        const char *version = pairs_get(&c->resolved, tool);
        const char *fingerprint = pairs_get(&c->fingerprints, tool);
        const text_list line = {
            (const char *[]){tool, version ? version : "", fingerprint ? fingerprint : ""}, 3};
        if ((version || fingerprint) && map_add(seen, text_list_join(scratch, &line, " "))) {
            if (seen->keys.count == 1) {
                print_named_head(to, "tool,version,fingerprint");
            }
            print_row(to, &line);
        }
    }
}

static void print_artifacts(FILE *to, const table *t)
{
    size_t printed = 0;
    EACH(e, t) {
        EACH(file, &e->cell->result.files) {
            SCOPED_ARENA(a);
            const char *fields[] = {e->cell->id,  file->path,  text_format(a, "%ld", file->size),
                                    file->sha256, file->glibc, file->glibcxx,
                                    file->cxxabi};
            if (printed++ == 0) {
                print_named_head(to, "cell,artifact,bytes,SHA-256,GLIBC,GLIBCXX,CXXABI");
            }
            print_row(to, &(text_list){fields, COUNT_OF(fields)});
        }
    }
}

static void print_record(FILE *to, arena *a, const run_record *run, const table *t)
{
    fputs("\n## Record\n\n", to);
    pairs s = sheet_of_run(a, run);
    for (size_t i = 0; i < s.count; i++) {
        print_item(to, s.items[i].name, s.items[i].value);
    }
    print_toolchains(to, a, t);
    print_artifacts(to, t);
}

static void print_opening(FILE *to, arena *a, const run_record *run)
{
    fprintf(to, "# %s\n\n%s (%s)\n\n", escape_markdown(a, words_title(a, run)), run->summary.text,
            report_counts(a, run));
    EACH(sentence, &run->support) {
        fprintf(to, "- %s\n", escape_markdown(a, *sentence));
    }
    const text_list news = words_news(a, run);
    EACH(line, &news) {
        fprintf(to, "\n%s\n", escape_markdown(a, *line));
    }
}

void report_markdown(FILE *to, const run_record *run)
{
    SCOPED_ARENA(a);
    if (run->against.url) {
        report_comment(to, run);
        return;
    }
    table t = table_of(a, run);
    print_opening(to, a, run);
    fputs("\n## Grid\n", to);
    const facet_list facets = table_facets(a, &t);
    EACH(f, &facets) {
        print_facet(to, a, f);
    }
    fputs(run->findings.count > 0 ? "\n## Findings\n" : "", to);
    EACH(f, &run->findings) {
        print_finding(to, run, f);
    }
    print_record(to, a, run, &t);
}
