/* A run beside the base of its --against. Each cell's verdict there is noted with the cell, so that
 * the run reads the same on any later day. */
#include "store/query.h"

/* A cell that does not pass has been decided at the base just now. For one that passes, whatever is
 * stored for that source and those toolchains will do, since no exit code depends on it. */
static const char note_verdicts[] =
    "UPDATE cells SET added = id IN (SELECT value FROM json_each(:added)), was = (SELECT "
    "json_object('run', old.run, 'verdict', old.verdict, 'cause', old.cause, 'commit', :commit, "
    "'kernels', old.kernels) "
    "FROM runs CROSS JOIN cells AS old ON old.id = cells.id AND old.run = runs.id WHERE "
    "old.verdict NOT IN ('pending', 'error') AND "
    "iif(cells.verdict IN ('fail', 'unproven', 'unsupported'), runs.id = :base, runs.id IN (SELECT "
    "* FROM at_base) AND "
    "old.proof = cells.proof AND old.fingerprints = cells.fingerprints AND (:other_recipe OR "
    "old.recipe = cells.recipe)) "
    "ORDER BY old.run DESC LIMIT 1) WHERE run = :run AND verdict != 'pending'";

bool store_note_against(store *s, long run, const against_base *base, error *err)
{
    SCOPED_ARENA(a);
    const run_record header = {.number = run, .against = *base->source};
    const char *sql = text_format(a,
                                  "WITH at_base AS MATERIALIZED (SELECT id FROM runs WHERE id != "
                                  ":run AND name = (SELECT name FROM runs WHERE id = :run) AND "
                                  "json_extract(source, '$.tree') = :tree) %s",
                                  note_verdicts);
    return store_begin(s, err) &&
           store_end(
               s,
               query_do(s, "UPDATE runs SET against = :against WHERE id = :run",
                        record_pick(&header, run_fields, "run against"), err) &&
                   query_do(s, sql,
                            WITH(ARG(run, run), ARG(base, base->run), ARG(tree, base->source->tree),
                                 ARG(commit, base->source->commit),
                                 ARG(other_recipe, base->other_recipe),
                                 {"added", document_strings(&base->added)}),
                            err),
               err);
}

void store_compare_against(run_record *run, arena *a)
{
    run_record *old = arena_alloc(a, 1, sizeof *old);
    *old = (run_record){.name = run->name, .source = run->against};
    EACH(c, &run->cells) {
        c->was = c->added ? (earlier_verdict){0} : c->was;
        c->last = c->was.verdict;
        c->compared = c->was.verdict != VERDICT_PENDING;
        old->number = c->was.run > old->number ? c->was.run : old->number;
        text_list_add_all(a, &run->changes.added, c->added ? c->id : NULL, NULL);
    }
    run->changes.old = old;
}
