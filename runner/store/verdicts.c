#include "store/verdicts.h"

#include "base/digest.h"
#include "base/file.h"
#include "source/checkout.h"
#include "store/query.h"

/* Whether a stored verdict still stands: this proof gave it, and all that its build read is
 * unchanged. The source's files, the recipe and the toolchains are for the caller to compare. */

standing *standing_new(arena *a, store *s, const source *at)
{
    standing *now = arena_alloc(a, 1, sizeof *now);
    *now = (standing){s, source_identity(a, at), present_new(a), map_new(a)};
    return now;
}

typedef struct {
    json_t *parts;
} stored_reading;

static const char *change_in_reading(const standing *now, const char *digest)
{
    static const field fields[] = {FIELD(stored_reading, parts, JSON), {0}};
    if (!map_has(now->changes, digest)) {
        SCOPED_ARENA(a);
        stored_reading row = {0};
        error lost;
        query_row(&row, fields, a, now->store, "SELECT parts FROM readings WHERE digest = :digest",
                  WITH(ARG(digest, digest)), &lost);
        map_set(now->changes, digest, reading_change(now->changes->a, now->machine, row.parts));
    }
    return map_get(now->changes, digest);
}

const char *standing_change(standing *now, const run_cell *c)
{
    if (c->proof < PROOF_VERSION) {
        return "cusweep's proof has changed";
    }
    if (c->git && !text_equal(c->git, now->git)) {
        return "the commit or the tags have changed, and its build asks git";
    }
    return c->reading ? change_in_reading(now, c->reading) : NULL;
}

bool standing_keep(const char **digest, arena *a, store *s, json_t *reading, error *err)
{
    SCOPED_ARENA(scratch);
    const char *text = document_dump(scratch, reading);
    *digest = digest_text(a, text);
    return query_do(s, "INSERT OR IGNORE INTO readings VALUES (:digest, :parts)",
                    WITH(ARG(digest, *digest), ARG(parts, text)), err);
}

/* The most that a matrix's builds have needed. */

peaks store_peaks(store *s, const char *name)
{
    SCOPED_ARENA(a);
    static const field fields[] = {
        FIELD_AS("longest", peaks, longest_s, DOUBLE), FIELD_AS("peak", peaks, peak_kb, LONG), {0}};
    peaks most = {0};
    error ignored;
    query_row(&most, fields, a, s,
              "SELECT max(longest) AS longest, max(peak) AS peak FROM (SELECT max(max(cpu_s, "
              "builds.wall_s - starved_s)) AS longest, max(peak_kb) AS peak FROM builds WHERE run "
              "IN (SELECT id FROM runs WHERE name = :name) AND EXISTS (SELECT 1 FROM cells WHERE "
              "build = builds.id AND verdict = 'pass') GROUP BY run ORDER BY run DESC LIMIT 10)",
              WITH(ARG(name, name)), &ignored);
    return most;
}

#define RECENT_RUNS                                                                                \
    "(SELECT id FROM runs WHERE name = :name AND purpose = 'sweep' ORDER BY id DESC LIMIT 10)"

bool store_add_build(long *id, store *s, const run_build *build, error *err)
{
    bool added = query_do(
        s,
        "INSERT INTO builds (run, targets, log, wall_s, cpu_s, peak_kb, largest_kb, configure_s, "
        "build_s, load_s, starved_s, cache_hits, cache_misses) VALUES (:run, :targets, :log, "
        "round(:wall_s, 3), round(:cpu_s, 3), :peak_kb, :largest_kb, round(:configure_s, 3), "
        "round(:build_s, 3), round(:load_s, 3), round(:starved_s, 3), :cache_hits, :cache_misses)",
        record_to_json(build, run_build_fields), err);
    *id = (long)sqlite3_last_insert_rowid(s->db);
    return added;
}

static void add_tools(run_cell *c, arena *a, const toolset *tools)
{
    for (const toolchain *tool = tools->all; tool < tools->all + COUNT_OF(tools->all); tool++) {
        if (tool->kind) {
            pairs_add(a, &c->fingerprints, tool->kind, tool->fingerprint);
        }
        if (tool->kind && tool != &tools->packages) {
            pairs_add(a, &c->resolved, tool->kind, tool->version);
        }
    }
    if (tools->gcc.libstdcxx) {
        pairs_add(a, &c->resolved, "libstdc++", tools->gcc.libstdcxx);
    }
    if (tools->torch.kind) {
        pairs_add(a, &c->resolved, "python", tools->torch.python);
        pairs_add(a, &c->resolved, "torch_cuda", tools->torch.cuda);
    }
}

bool store_save_cell(store *s, const run_cell *c, error *err)
{
    return query_do(
        s,
        "UPDATE cells SET verdict = :verdict, cause = :cause, basis = :basis, stage = :stage, "
        "resolved = :resolved, fingerprints = :fingerprints, evidence = :evidence, advice = "
        ":advice, log = :log, line = :line, also = :also, notes = :notes, artifacts = :artifacts, "
        "files = :files, kept = :kept, kernels = :kernels, file = :file, file_line = :file_line, "
        "unchecked = :unchecked, recipe = :recipe, proof = :proof, reading = "
        ":reading, git = :git, build = :build, inputs = :inputs, reused_from = :reused_from, "
        "decided_at = iif(:verdict = 'pending', NULL, coalesce(:decided_at, "
        "strftime('%Y-%m-%dT%H:%M:%SZ'))) WHERE run = :run AND position = :position",
        record_to_json(c, run_cell_fields), err);
}

typedef struct {
    const char *id;
    past past;
} recent_cell;

bool store_decide(store *s, long run, const decision *made, error *err)
{
    SCOPED_ARENA(a);
    run_cell c = {.run = run,
                  .position = (long)made->cell,
                  .result = made->result,
                  .log = made->log,
                  .reused_from = made->reused_from,
                  .build_id = made->build_id,
                  .recipe = made->recipe,
                  .inputs = made->inputs,
                  .reading = made->reading,
                  .git = made->git,
                  .proof = PROOF_VERSION};
    add_tools(&c, a, made->tools);
    return store_save_cell(s, &c, err);
}

const text_map *store_evidence(arena *a, store *s, const source *at, error *err)
{
    static const field fields[] = {FIELD_STRUCT(stored_verdict, cell, INLINE, run_cell_fields),
                                   FIELD(stored_verdict, name, TEXT),
                                   FIELD(stored_verdict, isolated, FLAG),
                                   FIELD(stored_verdict, imported, FLAG),
                                   {0}};
    stored_verdicts all = {0};
    if (!QUERY_ROWS(&all, fields, a, s,
                    "SELECT cells.id, max(run) AS run, verdict, cause, basis, stage, inputs, "
                    "resolved, fingerprints, recipe, proof, reading, git, name, isolated, imported "
                    "FROM runs CROSS JOIN cells ON run = runs.id WHERE json_extract(source, "
                    "'$.tree') = :tree AND json_extract(source, '$.subdir') = :subdir GROUP BY "
                    "cells.id, verdict, basis, stage, inputs, fingerprints, recipe, proof, "
                    "reading, git, name, matrix, isolated, imported ORDER BY 2 DESC, position",
                    WITH(ARG(tree, at->tree), ARG(subdir, at->subdir)), err)) {
        return NULL;
    }
    text_map *by_cell = map_new(a);
    EACH(row, &all) {
        if (!map_has(by_cell, row->cell.id)) {
            map_set(by_cell, row->cell.id, arena_alloc(a, 1, sizeof all));
        }
        stored_verdicts *rows = map_get(by_cell, row->cell.id);
        LIST_ADD(a, rows, *row);
    }
    return by_cell;
}

/* Stored `inputs` are those that the plan knows, a dot, and a name for the state of the rest. */
static const run_cell *latest_standing(standing *now, arena *a, const char *known)
{
    run_cells rows = {0};
    error ignored;
    if (!QUERY_ROWS(&rows, run_cell_fields, a, now->store,
                    "SELECT * FROM cells WHERE inputs > :known AND inputs < :known || '/' AND "
                    "reused_from IS NULL AND coalesce(git = :git, 1) ORDER BY run DESC LIMIT 8",
                    WITH(ARG(known, known), ARG(git, now->git)), &ignored)) {
        return NULL;
    }
    EACH(c, &rows) {
        if (!standing_change(now, c)) {
            return c;
        }
    }
    return NULL;
}

bool store_recall(standing *now, arena *a, decision *earlier)
{
    const run_cell *c = latest_standing(now, a, earlier->inputs);
    /* `gc` may have taken a kept file, which a build brings back. */
    for (size_t i = 0; c && i < c->result.kept.count; i++) {
        const kept_file *file = &c->result.kept.items[i];
        struct stat info;
        const char *path = path_join(a, path_parent(a, now->store->path), kept_file_place(a, file));
        c = stat(path, &info) == 0 && info.st_size == file->size ? c : NULL;
    }
    if (c) {
        *earlier = (decision){.cell = earlier->cell,
                              .result = c->result,
                              .tools = earlier->tools,
                              .log = c->log,
                              .build_id = c->build_id,
                              .inputs = c->inputs,
                              .reused_from = c->run,
                              .reading = c->reading,
                              .git = c->git};
    }
    return c;
}

const char *store_full_inputs(standing *now, arena *a, const decision *made)
{
    const run_cell *same = latest_standing(now, a, made->inputs);
    const char *rest =
        text_format(a, "%s %s", made->reading ? made->reading : "", made->git ? made->git : "");
    return same ? same->inputs : text_format(a, "%s.%.16s", made->inputs, digest_text(a, rest));
}

recent_runs store_recent(arena *a, store *s, const char *name, const grid *g)
{
    SCOPED_ARENA(scratch);
    static const field fields[] = {FIELD(recent_cell, id, TEXT),
                                   FIELD_AS("run", recent_cell, past.run, LONG),
                                   FIELD_AS("accepted", recent_cell, past.accepted, FLAG),
                                   FIELD_AS("failed", recent_cell, past.failed, FLAG),
                                   FIELD_AS("cpu_s", recent_cell, past.cpu_s, DOUBLE),
                                   {0}};
    struct {
        recent_cell *items;
        size_t count;
    } recent = {0};
    error ignored;
    /* With max(), SQLite takes the other columns from the row that has it. */
    QUERY_ROWS(&recent, fields, scratch, s,
               "SELECT cells.id, max(cells.run) AS run, verdict IN ('fail', 'unproven', 'error') "
               "AS failed, verdict IN ('pass', 'fail', 'unproven') AS accepted, cpu_s / "
               "json_array_length(targets) AS cpu_s FROM cells LEFT JOIN builds "
               "ON builds.id = build WHERE verdict != 'pending' AND cells.run IN " RECENT_RUNS
               " GROUP BY cells.id",
               WITH(ARG(name, name)), &ignored);
    text_map *pasts = map_new(scratch);
    EACH(c, &recent) {
        map_set(pasts, c->id ? c->id : "", &c->past);
    }
    recent_runs known = {.cells = arena_alloc(a, g->count, sizeof *known.cells)};
    for (size_t i = 0; i < g->count; i++) {
        const past *before = map_get(pasts, g->items[i].id);
        known.cells[i] = before ? *before : (past){0};
    }
    query_number(&known.largest_kb, s,
                 "SELECT max(largest_kb) AS largest FROM builds WHERE id IN (SELECT build FROM "
                 "cells WHERE run IN " RECENT_RUNS ")",
                 WITH(ARG(name, name)), &ignored);
    return known;
}
