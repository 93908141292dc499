#include "store/commits.h"

#include "store/query.h"

#define COMMIT_OF_RUN                                                                              \
    "(CASE json_extract(source, '$.kind') WHEN 'commit' THEN json_extract(source, '$.commit') "    \
    "END)"
#define SWEPT_CELL                                                                                 \
    "cells JOIN runs ON runs.id = cells.run WHERE cells.id = :cell AND name = :name AND purpose "  \
    "= 'sweep'"

bool store_note_tags(store *s, const char *name, json_t *tags, error *err)
{
    return json_object_size(tags) == 0 ||
           query_do(s,
                    "INSERT INTO tags SELECT :name, key, value FROM json_each(:tags) WHERE value "
                    "IN (SELECT " COMMIT_OF_RUN " FROM runs WHERE name = :name) OR "
                    "key IN (SELECT tag FROM tags WHERE name = :name) ON CONFLICT DO UPDATE SET "
                    "commit_id = excluded.commit_id WHERE commit_id != excluded.commit_id",
                    json_pack("{so sO}", "name", document_string(name), "tags", tags), err);
}

long store_run_at(store *s, const char *name, const char *revision, error *err)
{
    SCOPED_ARENA(a);
    const json_t *rows = query(
        a, s,
        "SELECT max(id) AS run FROM (SELECT id, name, " COMMIT_OF_RUN
        " AS at FROM runs WHERE purpose = 'sweep') AS swept WHERE coalesce(name = :name, 1) AND "
        "(at IN (SELECT commit_id FROM tags WHERE tags.name = swept.name AND tag = :revision) OR "
        "(length(:revision) >= 7 AND instr(at, :revision) = 1))",
        json_pack("{so so}", "name", document_string(name), "revision", document_string(revision)),
        err);
    long run = (long)document_number(json_array_get(rows, 0), "run");
    if (rows && run == 0) {
        error_describe(
            err, STATUS_USAGE,
            "no run is at \"%s\"; give a run's number, or a tag or commit that was swept",
            revision);
    }
    return run;
}

const json_t *store_commits_of(arena *a, store *s, const char *cell_id)
{
    SCOPED_ARENA(scratch);
    error ignored;
    const json_t *rows = query(scratch, s,
                               "SELECT DISTINCT " COMMIT_OF_RUN
                               " AS at FROM cells JOIN runs ON runs.id = run WHERE cells.id = "
                               ":cell AND inputs IS NOT NULL AND at IS NOT NULL",
                               json_pack("{so}", "cell", document_string(cell_id)), &ignored);
    json_t *commits = document_own(a, json_object());
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_object_set_new(commits, document_text(json_array_get(rows, i), "at"), json_true());
    }
    return commits;
}

bool store_note_culprit(store *s, const char *name, const char *cell_id, const char *bad,
                        const source *guilty, error *err)
{
    return query_do(
        s,
        "INSERT OR REPLACE INTO culprits (name, branch, cell, run, commit_id, subject, ended) "
        "SELECT "
        ":name, line, :cell, "
        "coalesce((SELECT max(run) + 1 FROM " SWEPT_CELL
        " AND branch = line AND verdict = 'pass' AND run < broken), broken), :guilty, :subject, "
        "(SELECT min(run) FROM " SWEPT_CELL
        " AND branch = line AND verdict = 'pass' AND run > broken) FROM (SELECT branch AS line, "
        "max(run) AS broken FROM " SWEPT_CELL
        " AND verdict IN ('fail', 'unproven', 'unsupported') AND " COMMIT_OF_RUN
        " = :bad GROUP BY branch)",
        json_pack("{so so ss ss so}", "name", document_string(name), "cell",
                  document_string(cell_id), "bad", bad, "guilty", guilty->commit, "subject",
                  document_string(guilty->subject)),
        err);
}

bool store_end_culprits(store *s, long run, error *err)
{
    return query_do(
        s,
        "UPDATE culprits SET ended = :run WHERE ended IS NULL AND run <= :run AND (name, branch) "
        "= (SELECT name, branch FROM runs WHERE id = :run) AND "
        "EXISTS (SELECT 1 FROM cells WHERE cells.id = cell AND cells.run = :run AND "
        "verdict = 'pass')",
        json_pack("{sI}", "run", (json_int_t)run), err);
}
