#include "report/words.h"

#include "report/report.h"
#include "report/sheet.h"

enum {
    MOST_FLAKY = 8
};

const char *words_title(arena *a, const json_t *run)
{
    return text_format(a, "%s: run %.0f, %s%s", document_text(run, "name"),
                       document_number(run, "run"), report_revision(a, run),
                       document_text(run, "finished_at") ? "" : " (not finished)");
}

const char *words_mark(const json_t *row)
{
    /* What needs attention is in capitals, so that it stands out without colour too. */
    static const char *const marks[VERDICT_COUNT] = {
        [VERDICT_PENDING] = "?",     [VERDICT_PASS] = "pass",         [VERDICT_FAIL] = "FAIL",
        [VERDICT_UNSUPPORTED] = "-", [VERDICT_UNPROVEN] = "UNPROVEN", [VERDICT_ERROR] = "ERROR"};
    return row ? marks[verdict_parse(document_text(row, "verdict"))] : "";
}

text_list words_news(arena *a, const json_t *run, const table *t)
{
    text_list lines = {0};
    text_list flaky = {0};
    size_t count = 0;
    for (size_t i = 0; i < t->count; i++) {
        if (document_flag(t->items[i].cell, "flaky") && count++ < MOST_FLAKY) {
            text_list_add(a, &flaky, document_text(t->items[i].cell, "id"));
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
    const json_t *changes = json_object_get(run, "changes");
    if (json_is_object(changes)) {
        text_list_add(a, &lines,
                      text_format(a, "Since run %.0f: %s",
                                  document_number(json_object_get(changes, "old"), "run"),
                                  sheet_text(a, changes, "text")));
    }
    return lines;
}

const char **words_first_bad(arena *a, const json_t *run, const table *t)
{
    size_t count = json_array_size(json_object_get(run, "findings"));
    const char **commits = arena_alloc(a, count, sizeof *commits);
    for (const entry *e = t->items; e < t->items + t->count; e++) {
        const json_t *guilty = json_object_get(e->cell, "first_bad");
        const json_t *finding = json_object_get(e->cell, "finding");
        size_t at = (size_t)json_integer_value(finding);
        if (json_is_object(guilty) && json_is_integer(finding) && !commits[at]) {
            commits[at] = text_format(a, "%.10s %s", sheet_text(a, guilty, "commit"),
                                      sheet_text(a, guilty, "subject"));
        }
    }
    return commits;
}
