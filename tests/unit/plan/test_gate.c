#include <string.h>

#include "plan/gate.h"
#include "unit.h"

/* A row is its verdict and the words in which it differs from a cell built alone, here, today. */
static json_t *row_from(arena *a, const char *words)
{
    const char *print = strstr(words, "other-files") || strstr(words, "other-gcc") ? "old" : "now";
    bool imported = strstr(words, "imported");
    return json_pack("{ss ss ss ss ss? ss? ss sb sb s{ss} s{ss}}", "verdict",
                     text_after(a, words, "", " "), "cause", "unknown", "basis",
                     strstr(words, "grouped") ? "grouped" : "built", "stage",
                     strstr(words, "gpu") ? "gpu" : "build", "inputs",
                     imported                         ? NULL
                     : strstr(words, "other-machine") ? "b"
                                                      : "a",
                     "recipe",
                     strstr(words, "format-1")       ? NULL
                     : strstr(words, "other-recipe") ? "old"
                                                     : "now",
                     "matrix", strstr(words, "other-matrix") ? "old" : "now", "isolated",
                     strstr(words, "isolated") != NULL, "imported", imported, "fingerprints", "gcc",
                     print, "resolved", "gcc", strstr(words, "other-gcc") ? "12.1.0" : "12.2.0");
}

static void the_latest_evidence_that_fits_decides(UNUSED_STATE)
{
    static const struct {
        const char *rows; /* newest first */
        const char *wanted;
        block why;
    } cases[] = {
        {"", "", BLOCK_MISSING},
        {"pending", "", BLOCK_MISSING},
        {"pending, error", "", BLOCK_ERROR},
        {"error, pass", "", BLOCK_NONE},
        {"fail, pass", "", BLOCK_FAIL},
        {"pass, fail", "", BLOCK_NONE},
        {"pass other-recipe, fail", "", BLOCK_FAIL},
        {"pass other-files", "", BLOCK_STALE},
        {"pass format-1", "", BLOCK_NONE},
        {"pass format-1 other-matrix", "", BLOCK_STALE},
        {"pass", "no-gcc", BLOCK_STALE},
        {"pass imported other-gcc", "no-gcc", BLOCK_NONE},
        {"pass imported other-files", "", BLOCK_NONE},
        {"pass imported other-gcc", "", BLOCK_STALE},
        {"pass grouped, fail isolated", "", BLOCK_FAIL},
        {"pass grouped imported, fail isolated imported", "", BLOCK_FAIL},
        {"fail, pass isolated", "", BLOCK_NONE},
        {"fail other-machine, pass isolated", "", BLOCK_FAIL},
        {"fail imported, pass isolated", "", BLOCK_FAIL},
        {"fail gpu, pass isolated", "", BLOCK_FAIL},
        {"pass grouped", "alone", BLOCK_GROUPED},
        {"pass grouped, pass", "alone", BLOCK_NONE},
        {"pass grouped, fail, pass", "alone", BLOCK_GROUPED},
        {"pass", "gpu", BLOCK_STAGE},
        {"pass, pass gpu", "gpu", BLOCK_NONE},
        {"pass, fail gpu, pass gpu", "gpu", BLOCK_STAGE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED_ARENA(a);
        text_list written = text_split(a, cases[i].rows, ",");
        json_t *rows = document_own(a, json_array());
        for (size_t j = 0; j < written.count; j++) {
            json_array_append_new(rows, row_from(a, text_trim(a, written.items[j])));
        }
        const char *wanted = cases[i].wanted;
        toolset tools = {.gcc = {.version = "12.2.0",
                                 .fingerprint = text_equal(wanted, "no-gcc") ? NULL : "now"}};
        ruling r = gate_rule(a, rows,
                             &(demand){"now", "now", &tools, text_equal(wanted, "alone"),
                                       text_equal(wanted, "gpu")});
        if (r.why != cases[i].why) {
            fail_msg("%s: %s, not %s", cases[i].rows, block_name(r.why), block_name(cases[i].why));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_latest_evidence_that_fits_decides)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
