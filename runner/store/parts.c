#include "store/parts.h"

#include "store/project.h"
#include "store/query.h"

#define SHARDS_HELD                                                                                \
    "(SELECT count(DISTINCT shard) = max(shards) FROM parts WHERE parts.run = runs.id)"

static json_t *of_run(long run)
{
    return json_pack("{sI}", "run", (json_int_t)run);
}

/* The members of a record as parameters, beside :run. */
static json_t *with_run(json_t *record, long run)
{
    json_t *parameters = json_copy(record);
    json_object_update_new(parameters, of_run(run));
    return parameters;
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
                         with_run(part, run), err);
    for (size_t i = 0; fine && i < g->count; i++) {
        fine =
            !g->items[i].elsewhere ||
            query_do(s, "UPDATE cells SET elsewhere = 1 WHERE run = :run AND position = :position",
                     json_pack("{sI sI}", "run", (json_int_t)run, "position", (json_int_t)i), err);
    }
    return fine;
}

bool store_note_shard(store *s, long run, const grid *g, long shard, long shards,
                      const char *outline, error *err)
{
    SCOPED_ARENA(a);
    json_t *part = document_own(a, json_pack("{sI sI ss}", "shard", (json_int_t)shard, "shards",
                                             (json_int_t)shards, "outline", outline));
    return store_begin(s, err) && store_end(s, write_shard(s, run, g, part, err), err);
}

/* store_read_run has the words for a run that is not there. */
static void say_why_not(store *s, long run, error *err)
{
    SCOPED_ARENA(a);
    const json_t *found = store_read_run(a, s, run, NULL, err);
    if (found) {
        error_describe(err, STATUS_USAGE, "run %.0f %s; name a sweep with --run",
                       document_number(found, "run"),
                       text_equal(document_text(found, "purpose"), "bisect")
                           ? "was a step of bisect, and is not exported"
                           : "was stopped before it began");
    }
}

json_t *store_part_header(arena *a, store *s, long run, error *err)
{
    const json_t *rows =
        query(a, s,
              "SELECT id AS run, coalesce(json_extract(project, '$.stem'), name) AS name, project, "
              "branch, outline, source, axes, isolated, version, started_at, "
              "wall_s, shards, (SELECT count(*) FROM cells WHERE cells.run = runs.id) AS cells "
              "FROM runs JOIN parts ON parts.run = id WHERE id = (SELECT max(id) FROM runs WHERE "
              "purpose = 'sweep' AND :run IN (0, id)) LIMIT 1",
              of_run(run), err);
    json_t *header = json_array_get(rows, 0);
    if (rows && !header) {
        say_why_not(s, run, err);
    }
    store_project_for_export(json_object_get(header, "project"));
    json_t *parts = !header
                        ? NULL
                        : query(a, s,
                                "SELECT origin, shard, coalesce(parts.finished_at, "
                                "runs.finished_at) AS finished_at FROM parts JOIN runs ON id = run "
                                "WHERE run = :run AND NOT replaced ORDER BY shard, origin",
                                json_copy(header), err);
    return parts && json_object_set(header, "parts", parts) == 0 ? header : NULL;
}

json_t *store_part_cells(arena *a, store *s, long run, error *err)
{
    SCOPED_ARENA(scratch);
    json_t *cells = query(a, s,
                          "SELECT position, id, axes, need, selected, elsewhere, verdict, cause, "
                          "basis, stage, resolved, fingerprints, recipe, proof, git, "
                          "evidence, advice, log, line, also, notes, artifacts, files, decided_at, "
                          "build, coalesce(reused_from, run) AS kept "
                          "FROM cells WHERE run = :run ORDER BY position",
                          of_run(run), err);
    const json_t *builds =
        !cells
            ? NULL
            : query(scratch, s,
                    "SELECT * FROM builds WHERE id IN (SELECT build FROM cells WHERE run = :run)",
                    of_run(run), err);
    json_t *by_id = document_own(scratch, json_object());
    for (size_t i = 0; i < json_array_size(builds); i++) {
        json_t *build = json_array_get(builds, i);
        json_object_del(build, "run");
        json_object_set(by_id, text_format(scratch, "%.0f", document_number(build, "id")), build);
    }
    for (size_t i = 0; i < json_array_size(cells); i++) {
        json_t *row = json_array_get(cells, i);
        json_t *build =
            json_object_get(by_id, text_format(scratch, "%.0f", document_number(row, "build")));
        json_object_set(row, "build", build ? build : json_null());
        json_object_set_new(
            row, "selected",
            json_boolean(document_flag(row, "selected") || document_flag(row, "elsewhere")));
    }
    return builds ? cells : NULL;
}

const json_t *store_runs_with(arena *a, store *s, const char *origin, error *err)
{
    return query(a, s,
                 "SELECT run, imported, replaced FROM parts JOIN runs ON id = run WHERE origin = "
                 ":origin AND purpose = 'sweep' ORDER BY run",
                 json_pack("{ss}", "origin", origin), err);
}

const json_t *store_incomplete_runs(arena *a, store *s, const char *name, error *err)
{
    return query(a, s,
                 "SELECT id AS run, id = (SELECT max(id) FROM runs WHERE name = :name AND "
                 "imported) AS latest FROM runs "
                 "WHERE name = :name AND imported AND purpose = 'sweep' AND NOT " SHARDS_HELD
                 " ORDER BY id DESC",
                 json_pack("{ss}", "name", name), err);
}

const json_t *store_resolved(arena *a, store *s, long run, error *err)
{
    return query(
        a, s,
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

bool store_add_imported(long *run, store *s, const char *name, json_t *header, error *err)
{
    json_t *parameters = json_deep_copy(header);
    document_set_text(parameters, "name", name);
    document_set_text(parameters, "branch", document_text(header, "branch"));
    document_set_text(parameters, "ref", document_text(json_object_get(header, "source"), "ref"));
    store_project_for_export(json_object_get(parameters, "project"));
    if (!json_is_object(json_object_get(parameters, "project"))) {
        json_object_del(parameters, "project");
    }
    /* No sweep has that key, so none resumes it. */
    bool added = query_do(
        s,
        "INSERT INTO runs (name, matrix, resume_key, source, axes, isolated, version, started_at, "
        "imported, project, branch) "
        "VALUES (:name, :outline, 'imported', :source, :axes, :isolated, :version, :started_at, 1, "
        ":project, " IMPORTED_BRANCH ")",
        parameters, err);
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

bool store_add_parts(bool *replacing, store *s, long run, json_t *header, error *err)
{
    const json_t *parts = json_object_get(header, "parts");
    /* The file's ref may have moved on before the other shards began. */
    bool fine = query_do(s,
                         "UPDATE runs SET started_at = min(started_at, :started_at), wall_s = "
                         "max(wall_s, :wall_s), branch = CASE :branch WHEN '' THEN '' ELSE branch "
                         "END WHERE id = :run",
                         with_run(header, run), err);
    *replacing = false;
    for (size_t i = 0; fine && i < json_array_size(parts); i++) {
        SCOPED_ARENA(a);
        json_t *parameters = document_own(a, with_run(json_array_get(parts, i), run));
        json_object_set(parameters, "shards", json_object_get(header, "shards"));
        json_object_set(parameters, "outline", json_object_get(header, "outline"));
        fine = add_part(replacing, s, parameters, err);
    }
    return fine;
}

bool store_place_cell(store *s, long run, json_t *record, error *err)
{
    return query_do(s,
                    "INSERT INTO cells (run, position, id, axes, need, selected, elsewhere) VALUES "
                    "(:run, :position, :id, :axes, :need, :selected, :elsewhere) "
                    "ON CONFLICT (run, position) DO UPDATE SET selected = 1, elsewhere = "
                    ":elsewhere WHERE :selected AND (NOT selected OR elsewhere > :elsewhere)",
                    with_run(record, run), err);
}

const json_t *store_cell_now(arena *a, store *s, long run, json_t *record, error *err)
{
    return query(a, s,
                 "SELECT verdict, stage, files, build FROM cells WHERE run = :run AND position = "
                 ":position AND id = :id",
                 with_run(record, run), err);
}

bool store_take_cell(store *s, long run, json_t *record, long build, error *err)
{
    json_t *parameters = with_run(record, run);
    json_object_set_new(parameters, "build", json_integer(build));
    return query_do(s,
                    "UPDATE cells SET verdict = :verdict, cause = :cause, basis = :basis, stage = "
                    ":stage, resolved = :resolved, "
                    "fingerprints = :fingerprints, recipe = :recipe, evidence = :evidence, advice "
                    "= :advice, log = :log, line = :line, "
                    "also = :also, notes = :notes, artifacts = :artifacts, files = :files, "
                    "decided_at = :decided_at, proof = :proof, git = :git, "
                    "build = nullif(:build, 0), inputs = NULL, reading = NULL, reused_from = NULL "
                    "WHERE run = :run "
                    "AND position = :position",
                    parameters, err);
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
