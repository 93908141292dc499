/* A run as JUnit XML: a test case for each selected cell. Only a required cell can be red, so that
 * a CI service's view agrees with the exit code. */
#include "report/escape.h"
#include "report/report.h"
#include "report/sheet.h"
#include "report/table.h"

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
           : !document_flag(e->cell, "required")                          ? CASE_SKIPPED
           : e->verdict == VERDICT_ERROR || e->verdict == VERDICT_PENDING ? CASE_ERROR
                                                                          : CASE_FAILURE;
}

static void print_properties(FILE *to, arena *a, sheet s)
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
static void print_record(FILE *to, arena *a, sheet s)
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

static void print_outcome(FILE *to, arena *a, const json_t *run, const entry *e)
{
    static const char *const elements[CASE_KINDS] = {
        [CASE_FAILURE] = "failure", [CASE_ERROR] = "error", [CASE_SKIPPED] = "skipped"};
    const char *element = elements[kind_of(e)];
    const char *why = document_text(e->cell, "cause");
    const char *message = text_format(a, "%s%s%s%s", verdict_name(e->verdict),
                                      kind_of(e) == CASE_SKIPPED ? " (not required)" : "",
                                      why ? ": " : "", sheet_text(a, e->cell, "evidence"));
    const char *details =
        why ? text_format(a, "%s\n%s\ncusweep log %s --run %.0f",
                          sheet_text(a, e->cell, "evidence"), sheet_text(a, e->cell, "advice"),
                          document_text(e->cell, "id"), document_number(run, "run"))
            : "";
    fprintf(to, "      <%s type=\"%s\" message=\"%s\">%s</%s>\n", element,
            escape_xml(a, why ? why : verdict_name(e->verdict)), escape_xml(a, message),
            escape_xml(a, details), element);
}

/* By the id of each of the run's own builds, the seconds that each of its cells took. */
static const json_t *shares_of_time(arena *a, const json_t *run)
{
    json_t *shares = document_own(a, json_object());
    const json_t *builds = json_object_get(run, "builds");
    for (size_t i = 0; i < json_array_size(builds); i++) {
        const json_t *build = json_array_get(builds, i);
        size_t cells = json_array_size(json_object_get(build, "targets"));
        if (cells > 0 && document_number(build, "run") == document_number(run, "run")) {
            json_object_set_new(shares, sheet_text(a, build, "id"),
                                json_real(document_number(build, "wall_s") / (double)cells));
        }
    }
    return shares;
}

static void print_case(FILE *to, const json_t *run, const entry *e, const json_t *shares)
{
    SCOPED_ARENA(a);
    fprintf(to, "    <testcase classname=\"%s\" name=\"%s\" time=\"%.3f\">\n",
            escape_xml(a, document_text(run, "name")), escape_xml(a, document_text(e->cell, "id")),
            document_number(shares, sheet_text(a, e->cell, "build")));
    if (kind_of(e) != CASE_PASSED) {
        print_outcome(to, a, run, e);
    }
    print_record(to, a, sheet_of_cell(a, run, e->cell));
    fputs("    </testcase>\n", to);
}

void report_junit(FILE *to, const json_t *run, terminal screen)
{
    (void)screen;
    SCOPED_ARENA(a);
    table t = table_of(a, run);
    size_t counts[CASE_KINDS] = {0};
    for (size_t i = 0; i < t.count; i++) {
        counts[kind_of(&t.items[i])]++;
    }
    const char *totals =
        text_format(a, "tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\"", t.count,
                    counts[CASE_FAILURE], counts[CASE_ERROR], document_number(run, "wall_s"));
    /* The format's timestamps have no zone. */
    fprintf(to,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"cusweep\" %s>\n"
            "  <testsuite name=\"%s\" %s skipped=\"%zu\" timestamp=\"%s\">\n",
            totals, escape_xml(a, document_text(run, "name")), totals, counts[CASE_SKIPPED],
            escape_xml(a, text_replace(a, sheet_text(a, run, "started_at"), "Z", "")));
    print_properties(to, a, sheet_of_run(a, run));
    const json_t *shares = shares_of_time(a, run);
    for (size_t i = 0; i < t.count; i++) {
        print_case(to, run, &t.items[i], shares);
    }
    fputs("  </testsuite>\n</testsuites>\n", to);
}
