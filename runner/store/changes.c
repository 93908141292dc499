#include "store/changes.h"

#include "store/query.h"

/* The latest row of the cell `new` as of the old run, less the verdicts that are listed. */
#define EARLIER(column, verdicts)                                                                  \
    "(SELECT earlier." column                                                                      \
    " FROM cells AS earlier JOIN runs ON runs.id = earlier.run WHERE earlier.id = new.id AND "     \
    "earlier.run <= :old AND (earlier.run = :old OR (name = :name AND branch = :branch AND "       \
    "purpose = 'sweep' AND "                                                                       \
    "announced >= :announced)) AND earlier.verdict NOT IN (" verdicts                              \
    ") ORDER BY earlier.run DESC LIMIT 1)"
#define PAIRS                                                                                      \
    "cells AS new LEFT JOIN cells AS old ON old.rowid = " EARLIER("rowid", "'pending', 'error'")

#define CHANGED_TOOLS                                                                              \
    "SELECT DISTINCT tool.key AS kind, json_extract(new.axes, '$.' || tool.key) AS value, "        \
    "json_extract(old.resolved, '$.' || tool.key) AS was, json_extract(new.resolved, '$.' || "     \
    "tool.key) AS now FROM " PAIRS                                                                 \
    " CROSS JOIN json_each(new.fingerprints) AS tool WHERE new.run = :new AND new.fingerprints "   \
    "!= old.fingerprints AND tool.value != json_extract(old.fingerprints, '$.' || tool.key) "      \
    "ORDER BY 1, 2"
#define CELLS_ONLY_IN(one, other)                                                                  \
    "SELECT id FROM cells WHERE run = " one                                                        \
    " AND id NOT IN (SELECT id FROM cells WHERE run = " other ") ORDER BY position"

#define CHANGED_CELLS                                                                              \
    "SELECT new.position, json_object('run', old.run, 'verdict', old.verdict, 'cause', "           \
    "old.cause, "                                                                                  \
    "'commit', (SELECT json_extract(source, '$.commit') FROM runs WHERE id = old.run)) AS "        \
    "was, " EARLIER(                                                                               \
        "verdict", "'pending'") " AS last FROM " PAIRS " WHERE new.run = :new AND new.verdict != " \
                                "'pending' AND (new.verdict = 'error' OR "                         \
                                "old.verdict != new.verdict OR last = 'error' OR (last IS NULL "   \
                                "AND new.verdict IN ('fail', 'unproven') AND new.id IN (SELECT "   \
                                "id FROM cells WHERE run = :old)))"

static bool compare_cells(run_record *run, arena *a, store *s, json_t *arguments, error *err)
{
    SCOPED_ARENA(scratch);
    run_cells moved = {0};
    bool read = QUERY_ROWS(&moved, run_cell_fields, scratch, s, CHANGED_CELLS, arguments, err);
    EACH(row, &moved) {
        run_cell *c = store_cell_at(run, row->position);
        if (c) {
            c->was = row->was;
            c->was.commit = text_copy(a, row->was.commit);
            c->last = row->last;
            c->compared = true;
        }
    }
    return read;
}

bool store_compare(run_record *run, arena *a, store *s, baseline since, error *err)
{
    static const field tool_fields[] = {FIELD(tool_change, kind, TEXT),
                                        FIELD(tool_change, value, TEXT),
                                        FIELD(tool_change, was, TEXT),
                                        FIELD(tool_change, now, TEXT),
                                        {0}};
    comparison *with = &run->changes;
    *with = (comparison){0};
    EACH(c, &run->cells) {
        c->compared = false;
    }
    run_record *old = arena_alloc(a, 1, sizeof *old);
    /* A branch starts from the file's own ref, which in turn is compared with nothing else. */
    if (!query_row(
            old, run_fields, a, s,
            "SELECT id AS run, name, branch, source, started_at FROM runs WHERE (id = :old AND "
            "purpose "
            "!= 'pruned') OR (:old = 0 AND id < :new AND name = :name AND purpose = 'sweep' AND "
            "announced >= :announced AND (:branch IS NOT NULL OR branch = '')) ORDER BY branch IS "
            ":branch DESC, branch = '' DESC, id DESC LIMIT 1",
            WITH(ARG(new, run->number), ARG(old, since.run), ARG(name, run->name),
                 ARG(branch, run->branch), ARG(announced, since.announced)),
            err)) {
        return false;
    }
    if (!old->number) {
        return since.run == 0 || error_set(err, STATUS_USAGE, "there is no run %ld", since.run);
    }
    json_t *both =
        document_own(a, WITH(ARG(new, run->number), ARG(old, old->number), ARG(name, old->name),
                             ARG(branch, old->branch), ARG(announced, since.announced)));
    long recipe = 0;
    bool read =
        compare_cells(run, a, s, json_incref(both), err) &&
        query_texts(&with->added, a, s, CELLS_ONLY_IN(":new", ":old"), json_incref(both), err) &&
        query_texts(&with->gone, a, s, CELLS_ONLY_IN(":old", ":new"), json_incref(both), err) &&
        QUERY_ROWS(&with->tools, tool_fields, a, s, CHANGED_TOOLS, json_incref(both), err) &&
        query_number(
            &recipe, s,
            "SELECT 1 FROM " PAIRS
            " WHERE new.run = :new AND new.proof IS old.proof AND new.recipe != old.recipe LIMIT 1",
            json_incref(both), err);
    with->old = old;
    with->recipe = recipe;
    return read;
}

bool store_announce(store *s, long run, error *err)
{
    return query_do(s, "UPDATE runs SET announced = 1 WHERE id = :run", WITH(ARG(run, run)), err);
}
