#include "store/checks.h"

#include "store/query.h"

/* The checks of a build that were made in runs that reused it. `built` is the run that built it. */
#define LATER_CHECKS(built)                                                                        \
    "FROM cells AS later WHERE later.id = cells.id AND later.reused_from = " built                 \
    " AND later.stage = 'gpu' AND "                                                                \
    "(later.verdict = 'pass' OR (later.verdict = 'fail' AND NOT :passes_only))"

const json_t *store_unchecked_passes(arena *a, store *s, const char *tree, bool passes_only,
                                     error *err)
{
    return query(a, s,
                 "SELECT run, position, id FROM cells WHERE run IN (SELECT id FROM runs WHERE "
                 "json_extract(source, '$.tree') = :tree) AND "
                 "inputs IS NOT NULL AND reused_from IS NULL AND verdict = 'pass' AND instr(notes, "
                 "'\"built, not run') AND "
                 "NOT EXISTS (SELECT 1 " LATER_CHECKS("cells.run") ")",
                 json_pack("{ss sb}", "tree", tree, "passes_only", passes_only), err);
}

bool store_never_reuse(store *s, json_t *row, error *err)
{
    return query_do(s, "UPDATE cells SET inputs = NULL WHERE run = :run AND position = :position",
                    json_incref(row), err);
}

bool store_reuse_checks(store *s, long run, bool passes_only, error *err)
{
    return query_do(
        s,
        "UPDATE cells SET (verdict, cause, stage, evidence, advice, log, line, notes) = (SELECT "
        "verdict, cause, stage, evidence, advice, log, line, notes " LATER_CHECKS(
            "cells.reused_from") " ORDER BY later.run DESC LIMIT 1) WHERE run = :run AND verdict = "
                                 "'pass' AND stage != 'gpu' AND "
                                 "EXISTS (SELECT 1 " LATER_CHECKS("cells.reused_from") ")",
        json_pack("{sI sb}", "run", (json_int_t)run, "passes_only", passes_only), err);
}

bool store_save_check(store *s, long run, json_t *record, error *err)
{
    json_t *parameters = json_copy(record);
    json_object_set_new(parameters, "run", json_integer(run));
    return query_do(s,
                    "UPDATE cells SET verdict = :verdict, cause = :cause, stage = :stage, evidence "
                    "= :evidence, advice = :advice, log = :log, "
                    "line = :line, notes = :notes, inputs = CASE WHEN :verdict != 'error' THEN "
                    "inputs END WHERE run = :run AND position = :position",
                    parameters, err);
}
