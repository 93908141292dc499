/* What a sweep writes. */
#include "base/digest.h"
#include "store/query.h"

static const char *const need_names[] = {
    [NEED_NONE] = "none", [NEED_DEFAULT] = "default", [NEED_NAMED] = "named"};

/* The cells are part of it because `all` can stand for others tomorrow. */
static const char *resume_key(arena *a, const run_subject *subject)
{
    SCOPED_ARENA(scratch);
    const source *from = subject->source;
    buffer text = {0};
    buffer_print(scratch, &text, "%s %s %s %s %d\n", subject->matrix->name, subject->matrix->digest,
                 from->commit ? from->commit : "", from->tree, subject->isolate);
    buffer_print(scratch, &text, "%s", subject->purpose == RUN_BISECT ? "bisect\n" : "");
    for (size_t i = 0; i < subject->grid->count; i++) {
        const cell *c = &subject->grid->items[i];
        buffer_print(scratch, &text, "%s %d %d\n", c->id, c->selected, (int)c->need);
    }
    return digest_text(a, text.data);
}

static bool add_cell(store *s, long run, const grid *g, size_t position, error *err)
{
    const cell *c = &g->items[position];
    json_t *axes = json_object();
    for (size_t i = 0; i < g->axes.count; i++) {
        document_set_text(axes, g->axes.items[i], c->values[i]);
    }
    return query_do(s,
                    "INSERT INTO cells (run, position, id, axes, need, selected) VALUES (:run, "
                    ":position, :id, :axes, :need, :selected)",
                    json_pack("{sI sI ss so ss sb}", "run", (json_int_t)run, "position",
                              (json_int_t)position, "id", c->id, "axes", axes, "need",
                              need_names[c->need], "selected", c->selected),
                    err);
}

static bool add_run(long *run, store *s, const run_subject *subject, const char *key, error *err)
{
    const source *from = subject->source;
    const char *const facts[][2] = {{"url", from->url},      {"ref", from->ref},
                                    {"kind", from->kind},    {"commit", from->commit},
                                    {"tree", from->tree},    {"subject", from->subject},
                                    {"subdir", from->subdir}};
    json_t *origin = json_object();
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        document_set_text(origin, facts[i][0], facts[i][1]);
    }
    bool fine = query_do(
        s,
        "INSERT INTO runs (name, matrix, resume_key, source, axes, isolated, version, purpose) "
        "VALUES (:name, :matrix, :key, :source, :axes, :isolated, :version, :purpose)",
        json_pack("{so ss ss so so sb ss ss}", "name", document_string(subject->matrix->name),
                  "matrix", subject->matrix->digest, "key", key, "source", origin, "axes",
                  document_strings(&subject->grid->axes), "isolated", subject->isolate, "version",
                  CUSWEEP_VERSION, "purpose", subject->purpose == RUN_BISECT ? "bisect" : "sweep"),
        err);
    *run = (long)sqlite3_last_insert_rowid(s->db);
    for (size_t i = 0; fine && i < subject->grid->count; i++) {
        fine = add_cell(s, *run, subject->grid, i, err);
    }
    return fine;
}

static bool find_or_add_run(run_start *out, store *s, const run_subject *subject, error *err)
{
    SCOPED_ARENA(a);
    const char *key = resume_key(a, subject);
    const json_t *unfinished =
        query(a, s, "SELECT id FROM runs WHERE resume_key = :key AND finished_at IS NULL",
              json_pack("{ss}", "key", key), err);
    out->resumed = json_array_size(unfinished) > 0;
    out->number = (long)document_number(json_array_get(unfinished, 0), "id");
    return unfinished && (out->resumed || add_run(&out->number, s, subject, key, err));
}

bool store_start_run(run_start *out, arena *a, store *s, const run_subject *subject, error *err)
{
    SCOPED_ARENA(scratch);
    if (!store_begin(s, err) || !store_end(s, find_or_add_run(out, s, subject, err), err)) {
        return false;
    }
    const json_t *rows = query(scratch, s,
                               "SELECT position FROM cells WHERE run = :run AND selected AND "
                               "verdict IN ('pending', 'error')",
                               json_pack("{sI}", "run", (json_int_t)out->number), err);
    out->open = arena_alloc(a, subject->grid->count, sizeof *out->open);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        size_t position = (size_t)document_number(json_array_get(rows, i), "position");
        if (position < subject->grid->count) {
            out->open[position] = true;
        }
    }
    return rows;
}

bool store_add_build(long *id, store *s, long run, const task *build, const usage *used, error *err)
{
    json_t *parameters = document_from_record(used, usage_fields);
    json_object_update_new(parameters,
                           json_pack("{sI so ss}", "run", (json_int_t)run, "targets",
                                     document_strings(&build->targets), "log", build->log));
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
    document_set_text(parameters, "recipe", made->recipe);
    add_tools(parameters, made->tools);
    return query_do(
        s,
        "UPDATE cells SET verdict = :verdict, cause = :cause, basis = :basis, stage = :stage, "
        "resolved = :resolved, fingerprints = :fingerprints, evidence = :evidence, advice = "
        ":advice, log = :log, line = :line, also = :also, notes = :notes, artifacts = :artifacts, "
        "files = coalesce(:files, '[]'), recipe = :recipe, "
        "build = nullif(:build, 0), inputs = :inputs, reused_from = nullif(:reused_from, 0), "
        "decided_at = strftime('%Y-%m-%dT%H:%M:%SZ') WHERE run = :run AND position = :position",
        parameters, err);
}

bool store_leave_run(store *s, long run, double wall_s, bool finished, error *err)
{
    return query_do(
        s,
        "UPDATE runs SET wall_s = round(wall_s + :wall_s, 3), finished_at = CASE WHEN :finished "
        "THEN strftime('%Y-%m-%dT%H:%M:%SZ') END WHERE id = :run",
        json_pack("{sI sf sb}", "run", (json_int_t)run, "wall_s", wall_s, "finished", finished),
        err);
}
