#include "store/parts.h"

#include "store/query.h"

#define SHARDS_HELD                                                                                \
    "(SELECT count(DISTINCT shard) = max(shards) FROM parts WHERE parts.run = runs.id)"

static json_t *of_run(long run)
{
    return WITH(ARG(run, run));
}

static bool write_shard(store *s, long run, const grid *g, json_t *part, error *err)
{
    bool fine = query_do(s,
                         "INSERT INTO parts (run, outline) SELECT :run, '' WHERE NOT EXISTS "
                         "(SELECT 1 FROM parts WHERE run = :run)",
                         of_run(run), err) &&
                query_do(s,
                         "UPDATE parts SET shard = :shard, shards = :shards, outline = :outline "
                         "WHERE run = :run",
                         json_incref(part), err);
    for (size_t i = 0; fine && i < g->count; i++) {
        fine =
            !g->items[i].elsewhere ||
            query_do(s, "UPDATE cells SET elsewhere = 1 WHERE run = :run AND position = :position",
                     WITH(ARG(run, run), ARG(position, (long)i)), err);
    }
    return fine;
}

bool store_note_shard(store *s, long run, const grid *g, long shard, long shards,
                      const char *outline, error *err)
{
    SCOPED_ARENA(a);
    json_t *part = document_own(
        a, WITH(ARG(run, run), ARG(shard, shard), ARG(shards, shards), ARG(outline, outline)));
    return store_begin(s, err) && store_end(s, write_shard(s, run, g, part, err), err);
}

/* store_read_run has the words for a run that is not there. */
static void say_why_not(store *s, long run, error *err)
{
    SCOPED_ARENA(a);
    const run_record *found = store_read_run(a, s, run, NULL, err);
    if (found) {
        error_describe(err, STATUS_USAGE, "run %ld %s; name a sweep with --run", found->number,
                       found->purpose == RUN_BISECT
                           ? "was a step of bisect or --against, and is not exported"
                           : "was stopped before it began");
    }
}

run_record *store_part_header(arena *a, store *s, long run, error *err)
{
    run_record *header = arena_alloc(a, 1, sizeof *header);
    if (!query_row(
            header, run_fields, a, s,
            "SELECT id AS run, coalesce(json_extract(project, '$.stem'), name) AS name, project, "
            "branch, guide, outline, source, axes, isolated, version, started_at, "
            "wall_s, shards, (SELECT count(*) FROM cells WHERE cells.run = runs.id) AS "
            "cells, " TAGS_OF_RUN " "
            "FROM runs JOIN parts ON parts.run = id WHERE id = (SELECT max(id) FROM runs WHERE "
            "purpose = 'sweep' AND :run IN (0, id)) LIMIT 1",
            of_run(run), err)) {
        return NULL;
    }
    if (!header->number) {
        say_why_not(s, run, err);
        return NULL;
    }
    header->project.folder = header->project.near = NULL;
    return QUERY_ROWS(&header->parts, record_field(run_fields, "parts").inner, a, s,
                      "SELECT origin, shard, coalesce(parts.finished_at, "
                      "runs.finished_at) AS finished_at FROM parts JOIN runs ON id = run "
                      "WHERE run = :run AND NOT replaced ORDER BY shard, origin",
                      of_run(header->number), err)
               ? header
               : NULL;
}

bool store_incomplete_runs(run_list *out, long *latest, arena *a, store *s, const char *name,
                           error *err)
{
    return QUERY_ROWS(out, run_fields, a, s,
                      "SELECT id AS run FROM runs WHERE name = :name AND imported AND purpose = "
                      "'sweep' AND NOT " SHARDS_HELD " ORDER BY id DESC",
                      WITH(ARG(name, name)), err) &&
           query_number(latest, s, "SELECT max(id) FROM runs WHERE name = :name AND imported",
                        WITH(ARG(name, name)), err);
}

bool store_resolved(run_cells *out, arena *a, store *s, long run, error *err)
{
    return QUERY_ROWS(
        out, run_cell_fields, a, s,
        "SELECT position, axes, resolved FROM cells WHERE run = :run AND verdict != 'pending'",
        of_run(run), err);
}

/* A bundle of an earlier version does not tell its branch. A ref with a name is another, unless the
 * matrix's own runs have it too. */
#define IMPORTED_BRANCH                                                                            \
    "coalesce(:branch, CASE WHEN json_extract(:source, '$.kind') = 'worktree' THEN 'working "      \
    "tree' "                                                                                       \
    "WHEN :ref = 'HEAD' OR instr(json_extract(:source, '$.commit'), :ref) = 1 OR (SELECT "         \
    "coalesce(max(json_extract(source, '$.ref') = :ref), 1) FROM runs WHERE name = :name AND "     \
    "branch = '') "                                                                                \
    "THEN '' ELSE :ref END)"

bool store_add_imported(long *run, store *s, const char *name, const run_record *header, error *err)
{
    run_record ours = *header;
    ours.name = name;
    ours.project.folder = ours.project.near = NULL;
    /* No sweep has that key, so none resumes it. */
    bool added = query_do(
        s,
        "INSERT INTO runs (name, matrix, resume_key, source, axes, isolated, version, started_at, "
        "imported, project, guide, branch) "
        "VALUES (:name, :outline, 'imported', :source, :axes, :isolated, :version, :started_at, 1, "
        ":project, :guide, " IMPORTED_BRANCH ")",
        WITH(ARGS_OF(&ours, run_fields), ARG(ref, ours.source.ref)), err);
    *run = (long)sqlite3_last_insert_rowid(s->db);
    return added;
}

static bool add_part(bool *replacing, store *s, json_t *parameters, error *err)
{
    /* Runs that --only made are each the one shard of one, and stand side by side. */
    bool fine = query_do(
        s,
        "UPDATE parts SET replaced = 1 WHERE run = :run AND shard = :shard AND shards > 1 AND "
        "NOT EXISTS (SELECT 1 FROM parts WHERE run = :run AND origin = :origin)",
        json_incref(parameters), err);
    *replacing |= sqlite3_changes(s->db) > 0;
    return fine && query_do(s,
                            "INSERT INTO parts (run, origin, shard, shards, outline, finished_at) "
                            "VALUES (:run, :origin, :shard, :shards, :outline, :finished_at) "
                            "ON CONFLICT (run, origin) DO UPDATE SET finished_at = :finished_at "
                            "WHERE finished_at IS NULL",
                            json_incref(parameters), err);
}

bool store_add_parts(bool *replacing, store *s, long run, const run_record *header, error *err)
{
    /* The file's ref may have moved on before the other shards began. */
    bool fine = query_do(s,
                         "UPDATE runs SET started_at = min(started_at, :started_at), wall_s = "
                         "max(wall_s, :wall_s), branch = CASE :branch WHEN '' THEN '' ELSE branch "
                         "END WHERE id = :run",
                         WITH(ARGS_OF(header, run_fields), ARG(run, run)), err) &&
                query_do(s,
                         "INSERT OR IGNORE INTO tags SELECT name, value, json_extract(source, "
                         "'$.commit') FROM runs, json_each(:tags) WHERE runs.id = :run",
                         WITH(ARGS_OF(header, run_fields), ARG(run, run)), err);
    *replacing = false;
    EACH(part, &header->parts) {
        SCOPED_ARENA(a);
        fine = fine &&
               add_part(replacing, s,
                        document_own(
                            a, WITH(ARG(run, run), ARG(origin, part->origin),
                                    ARG(shard, part->shard), ARG(finished_at, part->finished_at),
                                    ARG(shards, header->shards), ARG(outline, header->outline))),
                        err);
    }
    return fine;
}

bool store_place_cell(store *s, const run_cell *c, error *err)
{
    return query_do(s,
                    "INSERT INTO cells (run, position, id, axes, need, selected, elsewhere) VALUES "
                    "(:run, :position, :id, :axes, :need, :selected, :elsewhere) "
                    "ON CONFLICT (run, position) DO UPDATE SET selected = 1, elsewhere = "
                    ":elsewhere WHERE :selected AND (NOT selected OR elsewhere > :elsewhere)",
                    record_pick(c, run_cell_fields, "run position id axes need selected elsewhere"),
                    err);
}

bool store_cell_now(run_cell *out, arena *a, store *s, const run_cell *c, error *err)
{
    *out = (run_cell){0};
    return query_row(out, run_cell_fields, a, s,
                     "SELECT id, verdict, stage, files FROM cells WHERE run = :run AND position = "
                     ":position AND id = :id",
                     record_pick(c, run_cell_fields, "run position id"), err);
}

bool store_settle_imported(store *s, long run, error *err)
{
    return query_do(s,
                    "DELETE FROM builds WHERE run = :run AND NOT EXISTS (SELECT 1 FROM cells WHERE "
                    "build = builds.id)",
                    of_run(run), err) &&
           query_do(s,
                    "UPDATE runs SET finished_at = (SELECT max(finished_at) FROM parts WHERE run = "
                    ":run AND NOT replaced GROUP BY run "
                    "HAVING count(finished_at) = count(*)) WHERE id = :run AND " SHARDS_HELD,
                    of_run(run), err);
}

run_record *store_part(arena *a, store *s, long run, error *err)
{
    run_record *whole = store_part_header(a, s, run, err);
    if (!whole || !store_read_cells(whole, a, s, err)) {
        return NULL;
    }
    EACH(c, &whole->cells) {
        c->selected |= c->elsewhere;
    }
    return whole;
}

bool store_find_origin(origin_runs *out, store *s, const char *origin, error *err)
{
    SCOPED_ARENA(a);
    static const field fields[] = {FIELD(origin_runs, home, LONG),
                                   FIELD(origin_runs, merged, LONG),
                                   FIELD(origin_runs, replaced, FLAG),
                                   {0}};
    return query_row(out, fields, a, s,
                     "SELECT max(run) FILTER (WHERE NOT imported) AS home, max(run) FILTER (WHERE "
                     "imported) AS merged, max(replaced) AS replaced FROM parts JOIN runs ON id = "
                     "run WHERE origin = :origin AND purpose = 'sweep'",
                     WITH(ARG(origin, origin)), err);
}
