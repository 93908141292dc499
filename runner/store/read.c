/* What the commands that show results read. */
#include <stdlib.h>

#include "history/history.h"
#include "store/changes.h"
#include "store/query.h"

static bool read_header(run_record *out, arena *a, store *s, long run, error *err)
{
    if (!query_row(
            out, run_fields, a, s,
            "SELECT id AS run, name, source, axes, isolated, version, started_at, finished_at, "
            "wall_s, purpose, imported, nullif(branch, '') AS branch, " TAGS_OF_RUN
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

run_cell *store_cell_at(const run_record *run, long position)
{
    return position >= 0 && (size_t)position < run->cells.count ? &run->cells.items[position]
                                                                : NULL;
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
