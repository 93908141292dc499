/* What the commands that show results read. */
#include <stdlib.h>
#include <string.h>

#include "history/history.h"
#include "store/kernels.h"
#include "store/query.h"

/* A run beside the history of its matrix. */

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
    "SELECT DISTINCT tool.key AS kind, json_extract(new.axes, '$.' || replace(tool.key, 'clang', " \
    "'gcc')) AS value, "                                                                           \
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

/* NULL for a position that only a damaged database can name. */
static run_cell *store_cell_at(const run_record *run, long position)
{
    return position >= 0 && (size_t)position < run->cells.count ? &run->cells.items[position]
                                                                : NULL;
}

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

static bool find_old_kernels(run_record *run, arena *a, store *s, json_t *arguments, error *err)
{
    run_cells moved = {0};
    bool read = QUERY_ROWS(&moved, run_cell_fields, a, s,
                           "SELECT new.position, old.kernels FROM " PAIRS
                           " WHERE new.run = :new AND new.kernels != old.kernels",
                           arguments, err);
    EACH(row, &moved) {
        run_cell *c = store_cell_at(run, row->position);
        if (c) {
            c->was.kernels = row->result.kernels;
        }
    }
    return read;
}

static bool compare_runs(run_record *run, arena *a, store *s, baseline since, error *err)
{
    static const field tool_fields[] = {FIELD(tool_change, kind, TEXT),
                                        FIELD(tool_change, value, TEXT),
                                        FIELD(tool_change, was, TEXT),
                                        FIELD(tool_change, now, TEXT),
                                        {0}};
    comparison *with = &run->changes;
    EACH(c, &run->cells) {
        c->compared = false;
        c->was = (earlier_verdict){0};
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
        find_old_kernels(run, a, s, json_incref(both), err) &&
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

bool store_compare(run_record *run, arena *a, store *s, baseline since, error *err)
{
    run->changes = (comparison){0};
    run->against = since.run == 0 ? run->against : (source){0};
    if (run->against.url) {
        store_compare_against(run, a);
    } else if (!compare_runs(run, a, s, since, err)) {
        return false;
    }
    return store_weigh_kernels(&run->cells, a, s, err);
}

bool store_announce(store *s, long run, error *err)
{
    return query_do(s, "UPDATE runs SET announced = 1 WHERE id = :run", WITH(ARG(run, run)), err);
}

/* The ids of a run's cells alone, which is cheap enough for the shell's completion. */

text_list store_cell_ids(arena *a, store *s, long run)
{
    text_list ids;
    error ignored;
    query_texts(&ids, a, s,
                "SELECT id FROM cells WHERE run = (SELECT max(id) FROM runs WHERE "
                "id = :run OR (:run = 0 AND purpose <> 'bisect'))",
                WITH(ARG(run, run)), &ignored);
    return ids;
}

/* The history of every matrix in brief: what can be read of a year of runs in a moment. */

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

bool store_outline_kept(run_cells *out, arena *a, store *s, long run, error *err)
{
    return QUERY_ROWS(
        out, run_cell_fields, a, s,
        "SELECT kept FROM cells WHERE run = :run AND verdict = 'pass' AND instr(kept, '.whl')",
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

static bool read_header(run_record *out, arena *a, store *s, long run, error *err)
{
    if (!query_row(
            out, run_fields, a, s,
            "SELECT id AS run, name, source, axes, isolated, version, started_at, finished_at, "
            "wall_s, purpose, imported, coverage, against, guide, nullif(branch, '') AS "
            "branch, " TAGS_OF_RUN
            " FROM runs WHERE id = :run OR (:run = 0 AND purpose = 'sweep') ORDER BY id DESC LIMIT "
            "1",
            WITH(ARG(run, run)), err)) {
        return false;
    }
    if (out->number) {
        return out->purpose != RUN_PRUNED ||
               error_set(err, STATUS_USAGE, "run %ld was removed by `cusweep gc`", run);
    }
    return run != 0 && read_header(out, a, s, 0, err)
               ? error_set(err, STATUS_USAGE, "there is no run %ld; the latest is %ld", run,
                           out->number)
               : error_set(err, STATUS_NO_ANSWER, "%s holds no run yet", s->path);
}

static bool mark_flaky(run_record *run, store *s, error *err)
{
    SCOPED_ARENA(a);
    run_cells flaky = {0};
    /* A grouped build of 0.1 that --isolate contradicts is no matter of chance. */
    bool read =
        QUERY_ROWS(&flaky, run_cell_fields, a, s,
                   "SELECT position FROM cells WHERE run = :run AND (SELECT count(DISTINCT "
                   "verdict) FILTER (WHERE basis IS NOT 'grouped') > 1 OR "
                   "count(DISTINCT verdict) FILTER (WHERE NOT isolated) > 1 FROM cells AS same "
                   "JOIN runs ON runs.id = same.run WHERE "
                   "same.inputs = cells.inputs AND same.reused_from IS NULL AND same.run <= :run "
                   "AND same.verdict NOT IN ('error', 'pending'))",
                   WITH(ARG(run, run->number)), err);
    EACH(row, &flaky) {
        run_cell *c = store_cell_at(run, row->position);
        if (c) {
            c->flaky = true;
        }
    }
    return read;
}

static bool mark_first_bad(run_record *run, arena *a, store *s, error *err)
{
    run_cells traced = {0};
    bool read = QUERY_ROWS(
        &traced, run_cell_fields, a, s,
        "SELECT position, json_object('commit', commit_id, 'subject', subject) AS first_bad FROM "
        "culprits JOIN cells ON cells.id = cell AND cells.run = :run WHERE name = :name AND branch "
        "= coalesce(:branch, '') AND culprits.run <= :run AND coalesce(ended > :run, 1) AND "
        "verdict NOT IN ('pass', 'pending', 'error') ORDER BY culprits.run",
        WITH(ARG(run, run->number), ARG(name, run->name), ARG(branch, run->branch)), err);
    EACH(row, &traced) {
        run_cell *c = store_cell_at(run, row->position);
        if (c) {
            c->first_bad = row->first_bad;
        }
    }
    return read;
}

static int by_id(const void *id, const void *build)
{
    long theirs = ((const run_build *)build)->id;
    return (*(const long *)id > theirs) - (*(const long *)id < theirs);
}

bool store_read_cells(run_record *run, arena *a, store *s, error *err)
{
    bool read = QUERY_ROWS(&run->cells, run_cell_fields, a, s,
                           "SELECT * FROM cells WHERE run = :run ORDER BY position",
                           WITH(ARG(run, run->number)), err) &&
                QUERY_ROWS(&run->builds, run_build_fields, a, s,
                           "SELECT * FROM builds WHERE run = :run OR id IN (SELECT build FROM "
                           "cells WHERE run = :run) ORDER BY id",
                           WITH(ARG(run, run->number)), err);
    for (size_t i = 0; run->builds.count > 0 && i < run->cells.count; i++) {
        run_cell *c = &run->cells.items[i];
        c->build =
            bsearch(&c->build_id, run->builds.items, run->builds.count, sizeof *c->build, by_id);
    }
    return read;
}

run_record *store_read_run(arena *a, store *s, long number, const baseline *since, error *err)
{
    run_record *run = arena_alloc(a, 1, sizeof *run);
    /* One snapshot, since a sweep may be writing. */
    bool whole = query_script(s, "BEGIN", err) && read_header(run, a, s, number, err) &&
                 store_read_cells(run, a, s, err) && mark_flaky(run, s, err) &&
                 mark_first_bad(run, a, s, err) &&
                 (!since || store_compare(run, a, s, *since, err));
    return store_end(s, whole, err) ? run : NULL;
}

run_record *store_read_derived(arena *a, store *s, long number, baseline since, error *err)
{
    run_record *run = store_read_run(a, s, number, &since, err);
    if (run) {
        history_derive(run, a);
    }
    return run;
}

static long last_run(store *s, const char *name, bool own_first, error *err)
{
    SCOPED_ARENA(a);
    run_list latest = {0};
    if (!QUERY_ROWS(&latest, run_fields, a, s,
                    "SELECT name, coalesce(max(id) FILTER (WHERE :own_first AND branch "
                    "= ''), max(id)) AS run FROM runs WHERE purpose = 'sweep' "
                    "GROUP BY name ORDER BY run DESC",
                    WITH(ARG(own_first, own_first)), err)) {
        return 0;
    }
    text_list names = {0};
    EACH(run, &latest) {
        if (!name || text_equal(name, run->name)) {
            return run->number;
        }
        text_list_add(a, &names, run->name);
    }
    if (names.count > 0) {
        error_describe(err, STATUS_USAGE, "no run is of a matrix named \"%s\"; the names are %s",
                       name, text_list_join(a, &names, ", "));
    } else {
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
    long run = 0;
    error ignored;
    query_number(&run, s,
                 "SELECT run FROM cells JOIN runs ON runs.id = run WHERE cells.id = :id AND "
                 "coalesce(name = :name, 1) AND log IS NOT NULL AND purpose != 'pruned' ORDER BY "
                 "purpose = 'sweep' DESC, run DESC LIMIT 1",
                 WITH(ARG(id, cell_id), ARG(name, name)), &ignored);
    return run;
}
