#include "store/commits.h"

#include "store/query.h"

#define COMMIT_OF_RUN                                                                              \
    "(CASE json_extract(source, '$.kind') WHEN 'commit' THEN json_extract(source, '$.commit') "    \
    "END)"
#define SWEPT_CELL                                                                                 \
    "cells JOIN runs ON runs.id = cells.run WHERE cells.id = :cell AND name = :name AND purpose "  \
    "= 'sweep'"

bool store_note_tags(store *s, const char *name, const pairs *tags, error *err)
{
    json_t *commits = json_object();
    EACH(tag, tags) {
        document_set_text(commits, tag->name, tag->value);
    }
    if (tags->count == 0) {
        json_decref(commits);
        return true;
    }
    return query_do(s,
                    "INSERT INTO tags SELECT :name, key, value FROM json_each(:tags) WHERE value "
                    "IN (SELECT " COMMIT_OF_RUN " FROM runs WHERE name = :name) OR "
                    "key IN (SELECT tag FROM tags WHERE name = :name) ON CONFLICT DO UPDATE SET "
                    "commit_id = excluded.commit_id WHERE commit_id != excluded.commit_id",
                    WITH(ARG(name, name), {"tags", commits}), err);
}

long store_run_at(store *s, const char *name, const char *revision, error *err)
{
    long run = 0;
    if (query_number(&run, s,
                     "SELECT max(id) AS run FROM (SELECT id, name, " COMMIT_OF_RUN
                     " AS at FROM runs WHERE purpose = 'sweep') AS swept WHERE coalesce(name = "
                     ":name, 1) AND "
                     "(at IN (SELECT commit_id FROM tags WHERE tags.name = swept.name AND tag = "
                     ":revision) OR "
                     "(length(:revision) >= 7 AND instr(at, :revision) = 1))",
                     WITH(ARG(name, name), ARG(revision, revision)), err) &&
        run == 0) {
        error_describe(
            err, STATUS_USAGE,
            "no run is at \"%s\"; give a run's number, or a tag or commit that was swept",
            revision);
    }
    return run;
}

text_list store_commits_of(arena *a, store *s, const char *cell_id)
{
    text_list commits;
    error ignored;
    query_texts(&commits, a, s,
                "SELECT DISTINCT " COMMIT_OF_RUN
                " AS at FROM cells JOIN runs ON runs.id = run WHERE cells.id = "
                ":cell AND inputs IS NOT NULL AND at IS NOT NULL",
                WITH(ARG(cell, cell_id)), &ignored);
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
        WITH(ARG(name, name), ARG(cell, cell_id), ARG(bad, bad), ARG(guilty, guilty->commit),
             ARG(subject, guilty->subject)),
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
        WITH(ARG(run, run)), err);
}
