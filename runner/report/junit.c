/* A run as JUnit XML: a test case for each selected cell. Only a required cell can be red, so that
 * a CI service's view agrees with the exit code. */
#include "history/table.h"
#include "report/escape.h"
#include "report/report.h"
#include "report/sheet.h"
#include "report/words.h"

typedef enum {
    CASE_PASSED,
    CASE_FAILURE,
    CASE_ERROR,
    CASE_SKIPPED,
    CASE_KINDS
} case_kind;

static case_kind kind_of(const entry *e)
{
    return e->verdict == VERDICT_PASS                                     ? CASE_PASSED
           : !cell_is_required(e->cell)                                   ? CASE_SKIPPED
           : e->verdict == VERDICT_ERROR || e->verdict == VERDICT_PENDING ? CASE_ERROR
                                                                          : CASE_FAILURE;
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
    const char *element = elements[kind_of(e)];
    const char *why = cause_name(e->cell->result.cause);
    const char *evidence = e->cell->result.evidence ? e->cell->result.evidence : "";
    const char *advice = e->cell->result.advice ? e->cell->result.advice : "";
    const char *message =
        text_format(a, "%s%s%s%s", verdict_name(e->verdict),
                    kind_of(e) == CASE_SKIPPED ? " (not required)" : "", why ? ": " : "", evidence);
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

static void print_case(FILE *to, const run_record *run, const entry *e)
{
    SCOPED_ARENA(a);
    fprintf(to, "    <testcase classname=\"%s\" name=\"%s\" time=\"%.3f\">\n",
            escape_xml(a, run->name), escape_xml(a, e->cell->id), seconds_of(run, e->cell->build));
    if (kind_of(e) != CASE_PASSED) {
        print_outcome(to, a, run, e);
    }
    print_record(to, a, sheet_of_cell(a, run, e->cell));
    fputs("    </testcase>\n", to);
}

void report_junit(FILE *to, const run_record *run)
{
    SCOPED_ARENA(a);
    table t = table_of(a, run);
    size_t counts[CASE_KINDS] = {0};
    for (size_t i = 0; i < t.count; i++) {
        counts[kind_of(&t.items[i])]++;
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

    for (size_t i = 0; i < t.count; i++) {
        print_case(to, run, &t.items[i]);
    }
    fputs("  </testsuite>\n</testsuites>\n", to);
}
