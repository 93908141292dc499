/* What a sweep writes. */
#include "base/digest.h"
#include "store/project.h"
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
    buffer_print(scratch, &text, "%s", subject->conditions ? subject->conditions : "");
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
        "INSERT INTO runs (name, matrix, resume_key, source, axes, isolated, version, purpose, "
        "branch, project) "
        "VALUES (:name, :matrix, :key, :source, :axes, :isolated, :version, :purpose, "
        "coalesce(:branch, ''), :project)",
        json_pack("{so ss ss so so sb ss ss so so}", "name", document_string(subject->matrix->name),
                  "matrix", subject->matrix->digest, "key", key, "source", origin, "axes",
                  document_strings(&subject->grid->axes), "isolated", subject->isolate, "version",
                  CUSWEEP_VERSION, "purpose", subject->purpose == RUN_BISECT ? "bisect" : "sweep",
                  "branch", document_string(subject->branch), "project",
                  store_describe_project(s, subject->matrix)),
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
    const json_t *unfinished =
        query(a, s,
              "SELECT id AS run FROM runs WHERE finished_at IS NULL AND id = (SELECT max(id) FROM "
              "runs WHERE resume_key = :key AND branch = coalesce(:branch, ''))",
              json_pack("{ss so}", "key", key, "branch", document_string(subject->branch)), err);
    *run = (long)document_number(json_array_get(unfinished, 0), "run");
    if (!*run || !subject->stands) {
        return unfinished;
    }
    const json_t *decided =
        query(a, s, "SELECT * FROM cells WHERE run = :run AND verdict NOT IN ('pending', 'error')",
              json_pack("{sI}", "run", (json_int_t)*run), err);
    for (size_t i = 0; *run && i < json_array_size(decided); i++) {
        *run = subject->stands(subject->context, json_array_get(decided, i)) ? *run : 0;
    }
    return decided;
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

bool store_leave_run(store *s, long run, double wall_s, bool finished, error *err)
{
    return query_do(
        s,
        "UPDATE runs SET wall_s = round(wall_s + :wall_s, 3), finished_at = CASE WHEN :finished "
        "THEN strftime('%Y-%m-%dT%H:%M:%SZ') END WHERE id = :run",
        json_pack("{sI sf sb}", "run", (json_int_t)run, "wall_s", wall_s, "finished", finished),
        err);
}
