#include <string.h>

#include "plan/gate.h"
#include "unit.h"

/* A row is its verdict and the words in which it differs from a cell built here, today. */
static json_t *row_from(arena *a, const char *words)
{
    const char *print = strstr(words, "other-files") || strstr(words, "other-gcc") ? "old" : "now";
    bool imported = strstr(words, "imported");
    return json_pack("{ss ss si ss ss? ss sb sb sb s{ss} s{ss}}", "verdict",
                     text_after(a, words, "", " "), "cause", "unknown", "proof",
                     PROOF_VERSION - (strstr(words, "old-proof") != NULL), "stage",
                     strstr(words, "gpu") ? "gpu" : "build", "inputs",
                     imported                         ? NULL
                     : strstr(words, "other-machine") ? "b"
                                                      : "a",
                     "recipe", strstr(words, "other-recipe") ? "old" : "now", "changed",
                     strstr(words, "other-header") != NULL, "isolated",
                     strstr(words, "isolated") != NULL, "imported", imported, "fingerprints", "gcc",
                     print, "resolved", "gcc", strstr(words, "other-gcc") ? "12.1.0" : "12.2.0");
}

static const char *change(void *context, const json_t *row)
{
    (void)context;
    return document_flag(row, "changed") ? "a header has changed" : NULL;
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
        {"pass old-proof", "", BLOCK_STALE},
        {"pass imported old-proof", "", BLOCK_STALE},
        {"pass imported, fail isolated old-proof", "", BLOCK_NONE},
        {"pass other-header", "", BLOCK_STALE},
        {"pass other-header, fail", "", BLOCK_FAIL},
        {"pass", "no-gcc", BLOCK_STALE},
        {"pass imported other-gcc", "no-gcc", BLOCK_NONE},
        {"pass imported other-files", "", BLOCK_NONE},
        {"pass imported other-gcc", "", BLOCK_STALE},
        {"pass, fail isolated", "", BLOCK_FAIL},
        {"pass imported, fail isolated imported", "", BLOCK_FAIL},
        {"fail, pass isolated", "", BLOCK_NONE},
        {"fail other-machine, pass isolated", "", BLOCK_FAIL},
        {"fail imported, pass isolated", "", BLOCK_FAIL},
        {"fail gpu, pass isolated", "", BLOCK_FAIL},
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
        ruling r =
            gate_rule(a, rows, &(demand){"now", &tools, text_equal(wanted, "gpu"), change, NULL});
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
