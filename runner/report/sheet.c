#include "report/sheet.h"

#include "history/table.h"
#include "report/escape.h"
#include "report/report.h"
#include "report/words.h"

static void add(arena *a, pairs *sheet, const char *name, const char *value)
{
    pairs_add(a, sheet, name, value ? value : "");
}

static void add_flag(arena *a, pairs *sheet, const char *name, bool value)
{
    add(a, sheet, name, value ? "true" : "false");
}

static void add_number(arena *a, pairs *sheet, const char *name, long value)
{
    add(a, sheet, name, value ? text_format(a, "%ld", value) : NULL);
}

pairs sheet_of_run(arena *a, const run_record *run)
{
    pairs s = {0};
    add(a, &s, "name", run->name);
    add_number(a, &s, "run", run->number);
    add(a, &s, "started_at", run->started_at);
    add(a, &s, "url", run->source.url);
    add(a, &s, "ref", run->source.ref);
    add(a, &s, "kind", source_kind_name(run->source.kind));
    add(a, &s, "commit", run->source.commit);
    add(a, &s, "tree", run->source.tree);
    add(a, &s, "tags", text_list_join(a, &run->tags, " "));
    add_flag(a, &s, "isolated", run->isolated);
    add(a, &s, "cusweep_version", run->version);
    return s;
}

static const char *higher(const char *known, const char *version)
{
    return version && (!known || version_compare(version, known) > 0) ? version : known;
}

static void add_files(arena *a, pairs *s, const result *r)
{
    text_list paths = {0};
    text_list digests = {0};
    proven_file most = {0};
    EACH(file, &r->files) {
        text_list_add(a, &paths, file->path ? file->path : "");
        text_list_add(a, &digests, file->sha256 ? file->sha256 : "");
        most.glibc = higher(most.glibc, file->glibc);
        most.glibcxx = higher(most.glibcxx, file->glibcxx);
        most.cxxabi = higher(most.cxxabi, file->cxxabi);
    }
    add(a, s, "artifacts", text_list_join(a, paths.count > 0 ? &paths : &r->artifacts, "|"));
    add(a, s, "sha256", text_list_join(a, &digests, "|"));
    add(a, s, "glibc", most.glibc);
    add(a, s, "glibcxx", most.glibcxx);
    add(a, s, "cxxabi", most.cxxabi);
}

static void add_tools(arena *a, pairs *s, const pairs *values, const char *tools,
                      const char *ending)
{
    const text_list names = text_split(a, tools, " ");
    EACH(name, &names) {
        add(a, s, text_format(a, "%s_%s", *name, ending), pairs_get(values, *name));
    }
}

/* `axes` are from run_written_axes. */
static pairs sheet_of_cell(arena *a, const text_list *axes, const run_cell *c)
{
    pairs s = {0};
    add(a, &s, "id", c->id);
    const pairs values = cell_written_axes(a, &c->axes);
    EACH(axis, axes) {
        /* A user's axis may be called `stage` or `name`. */
        static const char *const ours[] = {"gcc", "clang", "cuda", "gencode", "torch", NULL};
        add(a, &s, text_among(*axis, ours) ? *axis : text_format(a, "matrix.%s", *axis),
            pairs_get(&values, *axis));
    }
    const result *r = &c->result;
    add(a, &s, "verdict", verdict_name(r->verdict));
    add(a, &s, "cause", cause_name(r->cause));
    add(a, &s, "basis", basis_name(r->basis));
    add(a, &s, "stage", stage_name(r->stage));
    add_flag(a, &s, "selected", c->selected);
    add_flag(a, &s, "required", cell_is_required(c));
    add_flag(a, &s, "flaky", c->flaky);
    add_number(a, &s, "reused_from", c->reused_from);
    add(a, &s, "decided_at", c->decided_at);
    add(a, &s, "evidence", r->evidence);
    add(a, &s, "advice", r->advice);
    add(a, &s, "log", c->log);
    add_number(a, &s, "line", r->line);
    add(a, &s, "first_bad", c->first_bad.commit);
    add_tools(a, &s, &c->resolved, "gcc cuda torch python", "version");
    add_tools(a, &s, &c->fingerprints, "gcc cuda torch packages", "fingerprint");
    add_files(a, &s, r);
    if (text_list_has(axes, "clang")) {
        add_tools(a, &s, &c->resolved, "clang libstdc++", "version");
        add_tools(a, &s, &c->fingerprints, "clang", "fingerprint");
    }
    return s;
}

/* A run as CSV: a row for each cell, each with the run's own record, so that files can be joined.
 */

static const char *fields_of(arena *a, pairs s, bool names)
{
    text_list fields = {0};
    for (size_t i = 0; i < s.count; i++) {
        text_list_add(a, &fields, escape_csv(a, names ? s.items[i].name : s.items[i].value));
    }
    return text_list_join(a, &fields, ",");
}

void report_csv(FILE *to, const run_record *run)
{
    SCOPED_ARENA(a);
    pairs common = sheet_of_run(a, run);
    const text_list axes = run_written_axes(a, run);
    fprintf(to, "%s,%s\n", fields_of(a, sheet_of_cell(a, &axes, &(run_cell){0}), true),
            fields_of(a, common, true));
    const char *ending = fields_of(a, common, false);
    EACH(c, &run->cells) {
        SCOPED_ARENA(scratch);
        pairs own = sheet_of_cell(scratch, &axes, c);
        fprintf(to, "%s,%s\n", fields_of(scratch, own, false), ending);
    }
}

/* A run as JUnit XML: a test case for each selected cell. Only a required cell can be red, so that
 * a CI service's view agrees with the exit code. */

typedef enum {
    CASE_PASSED,
    CASE_FAILURE,
    CASE_ERROR,
    CASE_SKIPPED,
    CASE_KINDS
} case_kind;

static case_kind kind_of(const run_record *run, const entry *e)
{
    return e->verdict == VERDICT_PASS   ? CASE_PASSED
           : cell_breaks(run, e->cell)  ? CASE_FAILURE
           : cell_is_open(run, e->cell) ? CASE_ERROR
                                        : CASE_SKIPPED;
}

static void print_properties(FILE *to, arena *a, pairs s)
{
    fputs("    <properties>\n", to);
    for (size_t i = 0; i < s.count; i++) {
        if (*s.items[i].value) {
            fprintf(to, "      <property name=\"%s\" value=\"%s\"/>\n",
                    escape_xml(a, s.items[i].name), escape_xml(a, s.items[i].value));
        }
    }
    fputs("    </properties>\n", to);
}

/* Jenkins's schema allows no properties in a test case. */
static void print_record(FILE *to, arena *a, pairs s)
{
    fputs("      <system-out>", to);
    for (size_t i = 0; i < s.count; i++) {
        if (*s.items[i].value) {
            fprintf(to, "%s=%s\n", escape_xml(a, s.items[i].name),
                    escape_xml(a, text_replace(a, s.items[i].value, "\n", " ")));
        }
    }
    fputs("</system-out>\n", to);
}

static void print_outcome(FILE *to, arena *a, const run_record *run, const entry *e)
{
    static const char *const elements[CASE_KINDS] = {
        [CASE_FAILURE] = "failure", [CASE_ERROR] = "error", [CASE_SKIPPED] = "skipped"};
    const char *element = elements[kind_of(run, e)];
    const char *why = cause_name(e->cell->result.cause);
    const char *evidence = e->cell->result.evidence ? e->cell->result.evidence : "";
    const char *advice = e->cell->result.advice ? e->cell->result.advice : "";
    const char *message = text_format(a, "%s%s%s%s", verdict_name(e->verdict),
                                      kind_of(run, e) != CASE_SKIPPED ? ""
                                      : cell_is_required(e->cell)     ? " (at the base too)"
                                                                      : " (not required)",
                                      why ? ": " : "", evidence);
    const char *details =
        why ? text_format(a, "%s\n%s\n%s", evidence, advice, words_log_command(a, run, e->cell))
            : "";
    fprintf(to, "      <%s type=\"%s\" message=\"%s\">%s</%s>\n", element,
            escape_xml(a, why ? why : verdict_name(e->verdict)), escape_xml(a, message),
            escape_xml(a, details), element);
}

static double seconds_of(const run_record *run, const run_build *build)
{
    return build && build->run == run->number && build->targets.count > 0
               ? build->usage.wall_s / (double)build->targets.count
               : 0;
}

static void print_case(FILE *to, const run_record *run, const text_list *axes, const entry *e)
{
    SCOPED_ARENA(a);
    fprintf(to, "    <testcase classname=\"%s\" name=\"%s\" time=\"%.3f\">\n",
            escape_xml(a, run->name), escape_xml(a, e->cell->id), seconds_of(run, e->cell->build));
    if (kind_of(run, e) != CASE_PASSED) {
        print_outcome(to, a, run, e);
    }
    print_record(to, a, sheet_of_cell(a, axes, e->cell));
    fputs("    </testcase>\n", to);
}

void report_junit(FILE *to, const run_record *run)
{
    SCOPED_ARENA(a);
    table t = table_of(a, run);
    size_t counts[CASE_KINDS] = {0};
    for (size_t i = 0; i < t.count; i++) {
        counts[kind_of(run, &t.items[i])]++;
    }
    const char *totals =
        text_format(a, "tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\"", t.count,
                    counts[CASE_FAILURE], counts[CASE_ERROR], run->wall_s);
    /* The format's timestamps have no zone. */
    fprintf(to,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"cusweep\" %s>\n"
            "  <testsuite name=\"%s\" %s skipped=\"%zu\" timestamp=\"%s\">\n",
            totals, escape_xml(a, run->name), totals, counts[CASE_SKIPPED],
            escape_xml(a, text_replace(a, run->started_at, "Z", "")));
    print_properties(to, a, sheet_of_run(a, run));

    const text_list axes = run_written_axes(a, run);
    for (size_t i = 0; i < t.count; i++) {
        print_case(to, run, &axes, &t.items[i]);
    }
    fputs("  </testsuite>\n</testsuites>\n", to);
}
