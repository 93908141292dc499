/* What the commands that show results read. */
#include "store/changes.h"
#include "store/query.h"

static json_t *read_header(arena *a, store *s, long run, error *err)
{
    const json_t *rows =
        query(a, s,
              "SELECT id AS run, name, source, axes, isolated, version, started_at, finished_at, "
              "wall_s, purpose, imported, nullif(branch, '') AS branch FROM runs WHERE id = :run "
              "OR (:run = 0 AND purpose = "
              "'sweep') ORDER BY id DESC LIMIT 1",
              json_pack("{sI}", "run", (json_int_t)run), err);
    if (text_equal(document_text(json_array_get(rows, 0), "purpose"), "pruned")) {
        error_describe(err, STATUS_USAGE, "run %ld was removed by `cusweep gc`", run);
        return NULL;
    }
    if (!rows || json_array_size(rows) > 0) {
        return json_array_get(rows, 0);
    }
    const json_t *latest = run == 0 ? NULL : read_header(a, s, 0, err);
    if (latest) {
        error_describe(err, STATUS_USAGE, "there is no run %ld; the latest is %.0f", run,
                       document_number(latest, "run"));
    } else {
        error_describe(err, STATUS_NO_ANSWER, "%s holds no run yet", s->path);
    }
    return NULL;
}

static json_t *rows_about(arena *a, store *s, const json_t *header, const char *sql, error *err)
{
    return query(a, s, sql,
                 json_pack("{sO sO sO}", "run", json_object_get(header, "run"), "name",
                           json_object_get(header, "name"), "branch",
                           json_object_get(header, "branch")),
                 err);
}

static bool read_rows(json_t *header, arena *a, store *s, const char *key, const char *sql,
                      error *err)
{
    json_t *rows = rows_about(a, s, header, sql, err);
    return rows && json_object_set(header, key, rows) == 0;
}

static bool read_tags(json_t *header, store *s, error *err)
{
    SCOPED_ARENA(a);
    const json_t *rows =
        rows_about(a, s, header,
                   "SELECT tag FROM runs JOIN tags ON tags.name = runs.name AND commit_id = "
                   "json_extract(source, '$.commit') "
                   "WHERE id = :run AND json_extract(source, '$.kind') = 'commit' ORDER BY tag",
                   err);
    json_t *tags = json_array();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_array_append(tags, json_object_get(json_array_get(rows, i), "tag"));
    }
    json_object_set_new(header, "tags", tags);
    return rows;
}

static json_t *cell_at(const json_t *header, const json_t *row)
{
    return json_array_get(json_object_get(header, "cells"),
                          (size_t)document_number(row, "position"));
}

/* A group that --isolate contradicts is a limit of grouping, not chance. */
static bool mark_flaky(json_t *header, store *s, error *err)
{
    SCOPED_ARENA(a);
    const json_t *rows =
        rows_about(a, s, header,
                   "SELECT position FROM cells WHERE run = :run AND (SELECT count(DISTINCT "
                   "verdict) FILTER (WHERE basis IS NOT 'grouped') > 1 OR "
                   "count(DISTINCT verdict) FILTER (WHERE NOT isolated) > 1 FROM cells AS same "
                   "JOIN runs ON runs.id = same.run WHERE "
                   "same.inputs = cells.inputs AND same.reused_from IS NULL AND same.run <= :run "
                   "AND same.verdict NOT IN ('error', 'pending'))",
                   err);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_object_set_new(cell_at(header, json_array_get(rows, i)), "flaky", json_true());
    }
    return rows;
}

static bool mark_first_bad(json_t *header, store *s, error *err)
{
    SCOPED_ARENA(a);
    const json_t *rows = rows_about(
        a, s, header,
        "SELECT position, commit_id, subject FROM culprits JOIN cells ON cells.id = "
        "cell AND cells.run = :run WHERE name = :name AND branch = coalesce(:branch, '') AND "
        "culprits.run <= :run AND coalesce(ended > :run, 1) AND verdict NOT IN ('pass', "
        "'pending', 'error') ORDER BY culprits.run",
        err);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        json_object_set_new(cell_at(header, row), "first_bad",
                            json_pack("{sO sO}", "commit", json_object_get(row, "commit_id"),
                                      "subject", json_object_get(row, "subject")));
    }
    return rows;
}

static bool read_cells(json_t *header, arena *a, store *s, error *err)
{
    if (!read_rows(
            header, a, s, "cells",
            "SELECT cells.id, axes, resolved, verdict, cause, basis, stage, reused_from, "
            "need, selected, evidence, advice, cells.log, line, also, notes, artifacts, files, "
            "fingerprints, decided_at, NULL AS first_bad, build, targets AS built_with FROM cells "
            "LEFT JOIN builds ON "
            "builds.id = build WHERE cells.run = :run ORDER BY position",
            err)) {
        return false;
    }
    const json_t *cells = json_object_get(header, "cells");
    for (size_t i = 0; i < json_array_size(cells); i++) {
        json_object_set_new(json_array_get(cells, i), "flaky", json_false());
    }
    return mark_flaky(header, s, err) && mark_first_bad(header, s, err);
}

json_t *store_read_run(arena *a, store *s, long run, const baseline *since, error *err)
{
    /* One snapshot, since a sweep may be writing. */
    json_t *header = query_script(s, "BEGIN", err) ? read_header(a, s, run, err) : NULL;
    bool whole =
        header && read_tags(header, s, err) && read_cells(header, a, s, err) &&
        read_rows(header, a, s, "builds",
                  "SELECT * FROM builds WHERE run = :run OR id IN (SELECT build FROM cells WHERE "
                  "run = :run) ORDER BY id",
                  err) &&
        (!since || store_compare(header, s, *since, err));
    return store_end(s, whole, err) ? header : NULL;
}

static long last_run(store *s, const char *name, bool own_first, error *err)
{
    SCOPED_ARENA(a);
    const json_t *rows = query(a, s,
                               "SELECT name, coalesce(max(id) FILTER (WHERE :own_first AND branch "
                               "= ''), max(id)) AS run FROM runs WHERE purpose = 'sweep' "
                               "GROUP BY name ORDER BY run DESC",
                               json_pack("{sb}", "own_first", own_first), err);
    text_list names = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (!name || text_equal(name, document_text(row, "name"))) {
            return (long)document_number(row, "run");
        }
        text_list_add(a, &names, document_text(row, "name"));
    }
    if (names.count > 0) {
        error_describe(err, STATUS_USAGE, "no run is of a matrix named \"%s\"; the names are %s",
                       name, text_list_join(a, &names, ", "));
    } else if (rows) {
        error_describe(err, STATUS_NO_ANSWER, "%s holds no run yet", s->path);
    }
    return 0;
}

long store_latest_run(store *s, const char *name, error *err)
{
    return last_run(s, name, false, err);
}

long store_front_run(store *s, const char *name, error *err)
{
    return last_run(s, name, true, err);
}

long store_last_run_with(store *s, const char *name, const char *cell_id)
{
    SCOPED_ARENA(a);
    error ignored;
    const json_t *rows =
        query(a, s,
              "SELECT run FROM cells JOIN runs ON runs.id = run WHERE cells.id = :id AND "
              "coalesce(name = :name, 1) AND log IS NOT NULL AND purpose != 'pruned' ORDER BY "
              "purpose = 'sweep' DESC, run DESC LIMIT 1",
              json_pack("{so so}", "id", document_string(cell_id), "name", document_string(name)),
              &ignored);
    return (long)document_number(json_array_get(rows, 0), "run");
}
