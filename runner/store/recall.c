/* What a sweep learns from earlier ones. */
#include "store/query.h"

#define RECENT_RUNS                                                                                \
    "(SELECT id FROM runs WHERE name = :name AND purpose = 'sweep' ORDER BY id DESC LIMIT 10)"

bool store_recall(store *s, arena *a, decision *earlier)
{
    error ignored;
    const json_t *row = json_array_get(
        query(a, s,
              "WITH same AS (SELECT cells.*, isolated FROM cells JOIN runs ON runs.id = run WHERE "
              "inputs = :inputs AND reused_from IS NULL) SELECT * FROM same WHERE NOT (basis = "
              "'grouped' AND verdict = 'pass' AND EXISTS (SELECT 1 FROM same WHERE isolated AND "
              "verdict != 'pass')) ORDER BY run DESC LIMIT 1",
              json_pack("{ss}", "inputs", earlier->inputs), &ignored),
        0);
    earlier->result = result_from_json(a, row);
    earlier->log = document_text(row, "log");
    earlier->build_id = (long)document_number(row, "build");
    earlier->reused_from = (long)document_number(row, "run");
    return row;
}

history store_history(arena *a, store *s, const char *name, const grid *g)
{
    SCOPED_ARENA(scratch);
    error ignored;
    /* With max(), SQLite takes the other columns from the row that has it. */
    const json_t *rows = query(
        scratch, s,
        "SELECT cells.id, max(cells.run), verdict IN ('fail', 'unproven', 'error') AS failed, "
        "cpu_s / json_array_length(targets) AS cpu_s FROM cells LEFT JOIN builds ON builds.id = "
        "build WHERE verdict != 'pending' AND cells.run IN " RECENT_RUNS " GROUP BY cells.id",
        json_pack("{so}", "name", document_string(name)), &ignored);
    json_t *by_id = document_own(scratch, json_object());
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_object_set(by_id, document_text(json_array_get(rows, i), "id"),
                        json_array_get(rows, i));
    }
    history known = {.cells = arena_alloc(a, g->count, sizeof *known.cells)};
    for (size_t i = 0; i < g->count; i++) {
        const json_t *row = json_object_get(by_id, g->items[i].id);
        known.cells[i] = (past){.failed = document_number(row, "failed") > 0,
                                .cpu_s = document_number(row, "cpu_s")};
    }
    rows = query(scratch, s,
                 "SELECT max(largest_kb) AS largest FROM builds WHERE id IN (SELECT build FROM "
                 "cells WHERE run IN " RECENT_RUNS ")",
                 json_pack("{so}", "name", document_string(name)), &ignored);
    known.largest_kb = (long)document_number(json_array_get(rows, 0), "largest");
    return known;
}
