#include "store/verdicts.h"

#include "base/digest.h"
#include "store/query.h"

#define RECENT_RUNS                                                                                \
    "(SELECT id FROM runs WHERE name = :name AND purpose = 'sweep' ORDER BY id DESC LIMIT 10)"

bool store_add_build(long *id, store *s, long run, const text_list *targets, const char *log,
                     const usage *used, error *err)
{
    json_t *parameters = document_from_record(used, usage_fields);
    json_object_update_new(parameters, json_pack("{sI so ss}", "run", (json_int_t)run, "targets",
                                                 document_strings(targets), "log", log));
    bool added = query_do(
        s,
        "INSERT INTO builds (run, targets, log, wall_s, cpu_s, peak_kb, largest_kb, configure_s, "
        "build_s, load_s, starved_s, cache_hits, cache_misses) VALUES (:run, :targets, :log, "
        "round(:wall_s, 3), round(:cpu_s, 3), :peak_kb, :largest_kb, round(:configure_s, 3), "
        "round(:build_s, 3), round(:load_s, 3), round(:starved_s, 3), :cache_hits, :cache_misses)",
        parameters, err);
    *id = (long)sqlite3_last_insert_rowid(s->db);
    return added;
}

static void add_tools(json_t *parameters, const toolset *tools)
{
    const toolchain *const all[] = {&tools->gcc, &tools->cuda, &tools->torch, &tools->packages};
    json_t *resolved = json_object();
    json_t *fingerprints = json_object();
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (all[i]->kind) {
            document_set_text(fingerprints, all[i]->kind, all[i]->fingerprint);
        }
        if (all[i]->kind && all[i] != &tools->packages) {
            document_set_text(resolved, all[i]->kind, all[i]->version);
        }
    }
    if (tools->torch.kind) {
        document_set_text(resolved, "python", tools->torch.python);
        document_set_text(resolved, "torch_cuda", tools->torch.cuda);
    }
    json_object_set_new(parameters, "resolved", resolved);
    json_object_set_new(parameters, "fingerprints", fingerprints);
}

bool store_decide(store *s, long run, const decision *made, error *err)
{
    json_t *parameters = result_to_json(&made->result);
    json_object_update_new(parameters,
                           json_pack("{sI sI ss? sI ss? sI}", "run", (json_int_t)run, "position",
                                     (json_int_t)made->cell, "log", made->log, "build",
                                     (json_int_t)made->build_id, "inputs", made->inputs,
                                     "reused_from", (json_int_t)made->reused_from));
    json_object_update_new(parameters,
                           json_pack("{ss? ss? ss? si}", "recipe", made->recipe, "reading",
                                     made->reading, "git", made->git, "proof", PROOF_VERSION));
    add_tools(parameters, made->tools);
    return query_do(
        s,
        "UPDATE cells SET verdict = :verdict, cause = :cause, basis = :basis, stage = :stage, "
        "resolved = :resolved, fingerprints = :fingerprints, evidence = :evidence, advice = "
        ":advice, log = :log, line = :line, also = :also, notes = :notes, artifacts = :artifacts, "
        "files = coalesce(:files, '[]'), recipe = :recipe, proof = :proof, reading = :reading, git "
        "= :git, "
        "build = nullif(:build, 0), inputs = :inputs, reused_from = nullif(:reused_from, 0), "
        "decided_at = strftime('%Y-%m-%dT%H:%M:%SZ') WHERE run = :run AND position = :position",
        parameters, err);
}

const json_t *store_evidence(arena *a, store *s, const source *at, error *err)
{
    const json_t *rows =
        query(a, s,
              "SELECT cells.id, max(run) AS run, verdict, cause, basis, stage, inputs, resolved, "
              "fingerprints, recipe, proof, reading, git, name, matrix, isolated, imported "
              "FROM runs CROSS JOIN cells ON run = runs.id WHERE json_extract(source, '$.tree') = "
              ":tree AND json_extract(source, '$.subdir') = :subdir "
              "GROUP BY cells.id, verdict, basis, stage, inputs, fingerprints, recipe, proof, "
              "reading, git, name, "
              "matrix, isolated, imported ORDER BY 2 DESC, position",
              json_pack("{ss so}", "tree", at->tree, "subdir", document_string(at->subdir)), err);
    json_t *by_cell = document_own(a, json_object());
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        const char *id = document_text(row, "id");
        if (!json_object_get(by_cell, id)) {
            json_object_set_new(by_cell, id, json_array());
        }
        json_array_append(json_object_get(by_cell, id), row);
    }
    return rows ? by_cell : NULL;
}

/* Stored `inputs` are those that the plan knows, a dot, and a name for the state of the rest. */
static json_t *latest_standing(standing *now, arena *a, const char *known)
{
    error ignored;
    const json_t *rows =
        query(a, now->store,
              "SELECT * FROM cells WHERE inputs > :known AND inputs < :known || '/' AND "
              "reused_from IS NULL AND coalesce(git = :git, 1) ORDER BY run DESC LIMIT 8",
              json_pack("{ss ss}", "known", known, "git", now->git), &ignored);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        if (!standing_change(now, json_array_get(rows, i))) {
            return json_array_get(rows, i);
        }
    }
    return NULL;
}

bool store_recall(standing *now, arena *a, decision *earlier)
{
    const json_t *row = latest_standing(now, a, earlier->inputs);
    earlier->result = result_from_json(a, row);
    earlier->log = document_text(row, "log");
    earlier->build_id = (long)document_number(row, "build");
    earlier->reused_from = (long)document_number(row, "run");
    earlier->inputs = document_text(row, "inputs");
    earlier->reading = document_text(row, "reading");
    earlier->git = document_text(row, "git");
    return row;
}

const char *store_full_inputs(standing *now, arena *a, const decision *made)
{
    const char *same = document_text(latest_standing(now, a, made->inputs), "inputs");
    const char *rest =
        text_format(a, "%s %s", made->reading ? made->reading : "", made->git ? made->git : "");
    return same ? same : text_format(a, "%s.%.16s", made->inputs, digest_text(a, rest));
}

history store_history(arena *a, store *s, const char *name, const grid *g)
{
    SCOPED_ARENA(scratch);
    error ignored;
    /* With max(), SQLite takes the other columns from the row that has it. */
    const json_t *rows = query(
        scratch, s,
        "SELECT cells.id, max(cells.run), verdict IN ('fail', 'unproven', 'error') AS failed, "
        "cpu_s / json_array_length(targets) AS cpu_s FROM cells LEFT JOIN builds ON builds.id = "
        "build WHERE verdict != 'pending' AND cells.run IN " RECENT_RUNS " GROUP BY cells.id",
        json_pack("{so}", "name", document_string(name)), &ignored);
    json_t *by_id = document_own(scratch, json_object());
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_object_set(by_id, document_text(json_array_get(rows, i), "id"),
                        json_array_get(rows, i));
    }
    history known = {.cells = arena_alloc(a, g->count, sizeof *known.cells)};
    for (size_t i = 0; i < g->count; i++) {
        const json_t *row = json_object_get(by_id, g->items[i].id);
        known.cells[i] = (past){.failed = document_number(row, "failed") > 0,
                                .cpu_s = document_number(row, "cpu_s")};
    }
    rows = query(scratch, s,
                 "SELECT max(largest_kb) AS largest FROM builds WHERE id IN (SELECT build FROM "
                 "cells WHERE run IN " RECENT_RUNS ")",
                 json_pack("{so}", "name", document_string(name)), &ignored);
    known.largest_kb = (long)document_number(json_array_get(rows, 0), "largest");
    return known;
}
