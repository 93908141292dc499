/* What a sweep writes. */
#include <stdlib.h>

#include "base/digest.h"
#include "store/parts.h"
#include "store/project.h"
#include "store/query.h"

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
                              .axes = subject->grid->axes,
                              .purpose = subject->purpose,
                              .isolated = subject->isolate,
                              .version = CUSWEEP_VERSION};
    bool fine = query_do(
        s,
        "INSERT INTO runs (name, matrix, resume_key, source, axes, isolated, version, purpose, "
        "branch, project) "
        "VALUES (:name, :matrix, :key, :source, :axes, :isolated, :version, :purpose, "
        "coalesce(:branch, ''), :project)",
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

bool store_leave_run(store *s, long run, double wall_s, bool finished, error *err)
{
    return query_do(
        s,
        "UPDATE runs SET wall_s = round(wall_s + :wall_s, 3), finished_at = CASE WHEN :finished "
        "THEN strftime('%Y-%m-%dT%H:%M:%SZ') END WHERE id = :run",
        WITH(ARG(run, run), ARG(wall_s, wall_s), ARG(finished, finished)), err);
}
