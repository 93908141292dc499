#include "store/checks.h"

#include "store/query.h"

/* The checks of a build that were made in runs that reused it. `built` is the run that built it. */
#define LATER_CHECKS(built)                                                                        \
    "FROM cells AS later WHERE later.id = cells.id AND later.reused_from = " built                 \
    " AND later.stage = 'gpu' AND "                                                                \
    "(later.verdict = 'pass' OR (later.verdict = 'fail' AND NOT :passes_only))"

bool store_unchecked_passes(run_cells *out, arena *a, store *s, const char *tree, bool passes_only,
                            error *err)
{
    return QUERY_ROWS(
        out, run_cell_fields, a, s,
        "SELECT run, position, id FROM cells WHERE run IN (SELECT id FROM runs WHERE "
        "json_extract(source, '$.tree') = :tree) AND inputs IS NOT NULL AND reused_from IS NULL "
        "AND verdict = 'pass' AND unchecked AND NOT EXISTS (SELECT 1 " LATER_CHECKS(
            "cells.run") ")",
        WITH(ARG(tree, tree), ARG(passes_only, passes_only)), err);
}

bool store_never_reuse(store *s, const run_cell *c, error *err)
{
    return query_do(s, "UPDATE cells SET inputs = NULL WHERE run = :run AND position = :position",
                    WITH(ARG(run, c->run), ARG(position, c->position)), err);
}

#define CHECK_COLUMNS "verdict, cause, stage, evidence, advice, log, line, notes, unchecked"

bool store_reuse_checks(store *s, long run, bool passes_only, error *err)
{
    return query_do(
        s,
        "UPDATE cells SET (" CHECK_COLUMNS ") = (SELECT " CHECK_COLUMNS
        " " LATER_CHECKS("cells.reused_from") " ORDER BY later.run DESC LIMIT 1) WHERE run = :run "
                                              "AND verdict = 'pass' AND stage != 'gpu' AND EXISTS "
                                              "(SELECT 1 " LATER_CHECKS("cells.reused_from") ")",
        WITH(ARG(run, run), ARG(passes_only, passes_only)), err);
}

bool store_save_check(store *s, const run_cell *c, error *err)
{
    return query_do(s,
                    "UPDATE cells SET (" CHECK_COLUMNS
                    ") = (:verdict, :cause, :stage, :evidence, :advice, :log, :line, :notes, "
                    ":unchecked), inputs = CASE WHEN :verdict != 'error' THEN inputs END WHERE run "
                    "= :run AND position = :position",
                    record_to_json(c, run_cell_fields), err);
}
