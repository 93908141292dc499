#include <string.h>

#include "plan/gate.h"
#include "unit.h"

/* A row is its verdict and the words in which it differs from a cell built here, today. */
static stored_verdict row_from(arena *a, const char *words)
{
    bool imported = strstr(words, "imported");
    stored_verdict row = {
        .cell = {.result = {.cause = CAUSE_UNKNOWN,
                            .stage = strstr(words, "gpu") ? STAGE_GPU : STAGE_BUILD},
                 .proof = PROOF_VERSION - (strstr(words, "old-proof") != NULL),
                 .inputs = imported                         ? NULL
                           : strstr(words, "other-machine") ? "b"
                                                            : "a",
                 .recipe = strstr(words, "other-recipe") ? "old" : "now",
                 .reading = strstr(words, "other-header")},
        .isolated = strstr(words, "isolated"),
        .imported = imported};
    for (verdict v = 0; v < VERDICT_COUNT; v++) {
        row.cell.result.verdict = text_starts(words, verdict_name(v)) ? v : row.cell.result.verdict;
    }
    pairs_add(a, &row.cell.fingerprints, "gcc",
              strstr(words, "other-files") || strstr(words, "other-gcc") ? "old" : "now");
    pairs_add(a, &row.cell.resolved, "gcc", strstr(words, "other-gcc") ? "12.1.0" : "12.2.0");
    return row;
}

static const char *change(void *context, const run_cell *c)
{
    (void)context;
    return c->reading ? "a header has changed" : NULL;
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
        stored_verdicts rows = {0};
        for (size_t j = 0; j < written.count; j++) {
            LIST_ADD(a, &rows, row_from(a, text_trim(a, written.items[j])));
        }
        const char *wanted = cases[i].wanted;
        toolset tools = {.gcc = {.version = "12.2.0",
                                 .fingerprint = text_equal(wanted, "no-gcc") ? NULL : "now"}};
        ruling r =
            gate_rule(a, &rows, &(demand){"now", &tools, text_equal(wanted, "gpu"), change, NULL});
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
