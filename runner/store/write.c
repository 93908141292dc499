/* What a sweep writes. */
#include <stdlib.h>

#include "base/digest.h"
#include "store/parts.h"
#include "store/project.h"
#include "store/query.h"

/* What `check.gpu` adds to cells that have passed. Cells are records, as in store/parts.h. */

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

/* What is known of a source's commits: their tags, their verdicts, and which of them broke a cell.
 */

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

/* The cells are part of it because `all` can stand for others tomorrow. */
static const char *resume_key(arena *a, const run_subject *subject)
{
    SCOPED_ARENA(scratch);
    const source *from = subject->source;
    buffer text = {0};
    buffer_print(scratch, &text, "%s %s %s %s %d\n", subject->matrix->name, subject->matrix->digest,
                 from->commit ? from->commit : "", from->tree, subject->isolate);
    buffer_print(scratch, &text, "%s", subject->purpose == RUN_BISECT ? "bisect\n" : "");
    buffer_print(scratch, &text, "%s", subject->conditions ? subject->conditions : "");
    for (size_t i = 0; i < subject->grid->count; i++) {
        const cell *c = &subject->grid->items[i];
        buffer_print(scratch, &text, "%s %d %d\n", c->id, c->selected, (int)c->need);
    }
    return digest_text(a, text.data);
}

static bool add_cell(store *s, long run, const grid *g, size_t position, error *err)
{
    SCOPED_ARENA(a);
    const cell *c = &g->items[position];
    run_cell fresh = {.run = run,
                      .position = (long)position,
                      .id = c->id,
                      .need = c->need,
                      .selected = c->selected};
    for (size_t i = 0; i < g->axes.count; i++) {
        pairs_add(a, &fresh.axes, g->axes.items[i], c->values[i]);
    }
    return store_place_cell(s, &fresh, err);
}

static bool add_run(long *run, store *s, const run_subject *subject, const char *key, error *err)
{
    SCOPED_ARENA(a);
    const run_record fresh = {.name = subject->matrix->name,
                              .branch = subject->branch,
                              .source = *subject->source,
                              .project = store_describe_project(a, s, subject->matrix),
                              .guide = subject->guide,
                              .axes = subject->grid->axes,
                              .purpose = subject->purpose,
                              .isolated = subject->isolate,
                              .version = CUSWEEP_VERSION};
    bool fine = query_do(
        s,
        "INSERT INTO runs (name, matrix, resume_key, source, axes, isolated, version, purpose, "
        "branch, project, guide) "
        "VALUES (:name, :matrix, :key, :source, :axes, :isolated, :version, :purpose, "
        "coalesce(:branch, ''), :project, :guide)",
        WITH(ARGS_OF(&fresh, run_fields), ARG(matrix, subject->matrix->digest), ARG(key, key)),
        err);
    *run = (long)sqlite3_last_insert_rowid(s->db);
    for (size_t i = 0; fine && i < subject->grid->count; i++) {
        fine = add_cell(s, *run, subject->grid, i, err);
    }
    return fine;
}

/* Leaves `*run` at 0 where there is none. */
static bool find_resumable(long *run, store *s, const run_subject *subject, const char *key,
                           error *err)
{
    SCOPED_ARENA(a);
    run_cells decided = {0};
    bool read =
        query_number(
            run, s,
            "SELECT id AS run FROM runs WHERE finished_at IS NULL AND id = (SELECT max(id) FROM "
            "runs WHERE resume_key = :key AND branch = coalesce(:branch, ''))",
            WITH(ARG(key, key), ARG(branch, subject->branch)), err) &&
        (!*run || !subject->stands ||
         QUERY_ROWS(&decided, run_cell_fields, a, s,
                    "SELECT * FROM cells WHERE run = :run AND verdict NOT IN ('pending', 'error')",
                    WITH(ARG(run, *run)), err));
    EACH(c, &decided) {
        *run = read && *run && subject->stands(subject->context, c) ? *run : 0;
    }
    return read;
}

static bool find_or_add_run(run_start *out, store *s, const run_subject *subject, error *err)
{
    SCOPED_ARENA(a);
    const char *key = resume_key(a, subject);
    if (!store_claim_old_runs(s, subject->matrix, subject->source->url, err) ||
        !find_resumable(&out->number, s, subject, key, err)) {
        return false;
    }
    out->resumed = out->number > 0;
    return out->resumed || add_run(&out->number, s, subject, key, err);
}

bool store_start_run(run_start *out, arena *a, store *s, const run_subject *subject, error *err)
{
    SCOPED_ARENA(scratch);
    text_list open;
    if (!store_begin(s, err) || !store_end(s, find_or_add_run(out, s, subject, err), err) ||
        !query_texts(&open, scratch, s,
                     "SELECT position FROM cells WHERE run = :run AND selected AND "
                     "verdict IN ('pending', 'error')",
                     WITH(ARG(run, out->number)), err)) {
        return false;
    }
    out->open = arena_alloc(a, subject->grid->count, sizeof *out->open);
    EACH(number, &open) {
        size_t position = strtoul(*number, NULL, 10);
        if (position < subject->grid->count) {
            out->open[position] = true;
        }
    }
    return true;
}

bool store_leave_out(store *s, long run, const coverage *decided, error *err)
{
    const run_record covered = {.number = run, .coverage = *decided};
    return query_do(s, "UPDATE cells SET selected = 0 WHERE run = :run AND verdict = 'pending'",
                    WITH(ARG(run, run)), err) &&
           query_do(s, "UPDATE runs SET coverage = :coverage WHERE id = :run",
                    record_pick(&covered, run_fields, "run coverage"), err);
}

bool store_leave_run(store *s, long run, double wall_s, bool finished, error *err)
{
    return query_do(
        s,
        "UPDATE runs SET wall_s = round(wall_s + :wall_s, 3), finished_at = CASE WHEN :finished "
        "THEN strftime('%Y-%m-%dT%H:%M:%SZ') END WHERE id = :run",
        WITH(ARG(run, run), ARG(wall_s, wall_s), ARG(finished, finished)), err);
}
