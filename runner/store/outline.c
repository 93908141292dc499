#include "store/outline.h"

#include <string.h>

#include "store/query.h"

bool store_outline_runs(run_outlines *out, arena *a, store *s, error *err)
{
    return QUERY_ROWS(
        out, run_outline_fields, a, s,
        "SELECT id AS run, name, nullif(branch, '') AS branch, source, axes, started_at, "
        "finished_at, wall_s, " TAGS_OF_RUN
        ", (SELECT count(*) FROM builds WHERE run = runs.id) AS builds, (SELECT count(*) FROM "
        "culprits WHERE culprits.name = runs.name AND culprits.branch = runs.branch AND run <= "
        "runs.id) AS culprits FROM runs WHERE purpose = 'sweep' ORDER BY id",
        NULL, err);
}

static const char *column_text(sqlite3_stmt *statement, int index)
{
    const char *text = (const char *)sqlite3_column_text(statement, index);
    return text ? text : "";
}

typedef struct {
    cell_visitor *visit;
    void *context;
} outliner;

static bool outline_cell(void *context, sqlite3_stmt *row, error *err)
{
    (void)err;
    const outliner *o = context;
    cell_outline c = {
        .id = column_text(row, 0), .verdict = VERDICT_COUNT - 1, .need = NEED_COUNT - 1};
    while (c.verdict > 0 && strcmp(verdict_name(c.verdict), column_text(row, 1)) != 0) {
        c.verdict--;
    }
    while (c.need > 0 && strcmp(need_name(c.need), column_text(row, 2)) != 0) {
        c.need--;
    }
    o->visit(o->context, &c);
    return true;
}

/* A long history has millions of these rows. The index cells_in_outline has all that is read of
 * them. */
bool store_outline_cells(store *s, long run, cell_visitor *visit, void *context, error *err)
{
    return query_each(outline_cell, &(outliner){visit, context}, s,
                      "SELECT id, verdict, need FROM cells WHERE run = :run AND selected",
                      WITH(ARG(run, run)), err);
}

bool store_outline_axes(run_cells *out, arena *a, store *s, long run, error *err)
{
    return QUERY_ROWS(out, run_cell_fields, a, s,
                      "SELECT id, axes FROM cells WHERE run = :run AND selected",
                      WITH(ARG(run, run)), err);
}

bool store_outline_logs(text_list *out, arena *a, store *s, long run, bool passes, error *err)
{
    return query_texts(out, a, s,
                       "SELECT DISTINCT log FROM cells WHERE run = :run AND (:passes OR verdict != "
                       "'pass') AND log IS NOT NULL",
                       WITH(ARG(run, run), ARG(passes, passes)), err);
}

const field run_outline_fields[] = {FIELD_STRUCT(run_outline, run, INLINE, run_fields),
                                    FIELD(run_outline, builds, LONG),
                                    FIELD(run_outline, culprits, LONG),
                                    {0}};
