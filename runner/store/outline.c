#include "store/outline.h"

#include "store/query.h"

json_t *store_outline_runs(arena *a, store *s, error *err)
{
    return query(
        a, s,
        "SELECT id AS run, name, nullif(branch, '') AS branch, source, axes, started_at, "
        "finished_at, wall_s, "
        "(SELECT group_concat(tag, ' ') FROM tags WHERE tags.name = runs.name AND commit_id = "
        "json_extract(source, '$.commit') AND json_extract(source, '$.kind') = 'commit') AS tags, "
        "(SELECT count(*) FROM builds WHERE run = runs.id) AS builds, "
        "(SELECT count(*) FROM culprits WHERE culprits.name = runs.name AND culprits.branch = "
        "runs.branch AND run <= runs.id) AS "
        "culprits FROM runs WHERE purpose = 'sweep' ORDER BY id",
        NULL, err);
}

static const char *column(sqlite3_stmt *statement, int index)
{
    const char *text = (const char *)sqlite3_column_text(statement, index);
    return text ? text : "";
}

/* Not through query(): a long history has millions of these rows. The index cells_in_outline has
 * all that is read of them. */
bool store_outline_cells(store *s, long run, cell_visitor *visit, void *context, error *err)
{
    sqlite3_stmt *statement = NULL;
    int code =
        sqlite3_prepare_v2(s->db, "SELECT id, verdict, need FROM cells WHERE run = ? AND selected",
                           -1, &statement, NULL);
    code = code == SQLITE_OK ? sqlite3_bind_int64(statement, 1, run) : code;
    while ((code == SQLITE_OK || code == SQLITE_ROW) &&
           (code = sqlite3_step(statement)) == SQLITE_ROW) {
        const char *needed = column(statement, 2);
        visit(context, &(cell_outline){column(statement, 0), verdict_parse(column(statement, 1)),
                                       text_equal(needed, "default") ? NEED_DEFAULT
                                       : text_equal(needed, "named") ? NEED_NAMED
                                                                     : NEED_NONE});
    }
    bool done = code == SQLITE_DONE ? query_undisturbed(s, err) : query_failed(s, err);
    sqlite3_finalize(statement);
    return done;
}

json_t *store_outline_axes(arena *a, store *s, long run, error *err)
{
    return query(a, s, "SELECT id, axes FROM cells WHERE run = :run AND selected",
                 json_pack("{sI}", "run", (json_int_t)run), err);
}

json_t *store_outline_logs(arena *a, store *s, long run, bool passes, error *err)
{
    return query(a, s,
                 "SELECT DISTINCT log FROM cells WHERE run = :run AND (:passes OR verdict != "
                 "'pass') AND log IS NOT NULL",
                 json_pack("{sI sb}", "run", (json_int_t)run, "passes", passes), err);
}
