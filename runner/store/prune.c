#include "store/prune.h"

#include "store/query.h"

#define PRUNED "(SELECT id FROM runs WHERE purpose = 'pruned')"

#define REF "json_extract(source, '$.ref')"

/* `latest` is what the page shows, and `told` what the next notification compares with. Where these
 * `anchors` have no answer for a cell, its last verdict before them is compared with instead.
 *
 * Of the runs at a tag, `gate` and the tag's page need each cell's latest verdict of every sort.
 * `tags` is as the latest sweep saw it, so it knows nothing of a run of format 1 or an old bundle:
 * a ref that looks like a version stands in.
 *
 * Before format 6, several projects could share a name unawares. */
static const char list_runs[] =
    "WITH sweeps AS (SELECT * FROM runs WHERE purpose = 'sweep'), "
    "latest AS (SELECT name, coalesce(max(id) FILTER (WHERE branch = ''), max(id)) AS id FROM "
    "sweeps GROUP BY name), "
    "told AS (SELECT name, coalesce(max(id) FILTER (WHERE branch = ''), max(id)) AS id FROM sweeps "
    "WHERE announced GROUP BY name), "
    "anchors AS (SELECT * FROM sweeps WHERE id IN (SELECT id FROM latest UNION SELECT id FROM "
    "told)), "
    "last_verdicts AS (SELECT (SELECT old.run FROM cells AS old JOIN runs ON runs.id = old.run "
    "WHERE old.id = open.id AND old.run < open.run AND runs.name = anchors.name AND runs.branch = "
    "anchors.branch AND "
    "runs.purpose = 'sweep' AND runs.announced >= least.announced AND old.verdict NOT IN ('error', "
    "'pending') ORDER BY old.run DESC LIMIT 1) "
    "FROM anchors JOIN cells AS open ON open.run = anchors.id JOIN (SELECT 0 AS announced UNION "
    "SELECT 1) AS least "
    "WHERE open.verdict IN ('error', 'pending')), "
    "tagged AS (SELECT runs.id, runs.name, commit_id, min(tag) AS tag, isolated, imported, purpose "
    "FROM runs JOIN tags ON tags.name = runs.name AND "
    "commit_id = json_extract(source, '$.commit') WHERE json_extract(source, '$.kind') = 'commit' "
    "AND purpose != 'pruned' GROUP BY runs.id), "
    "evidence AS (SELECT max(run) FROM tagged JOIN cells ON run = tagged.id WHERE verdict NOT IN "
    "('error', 'pending') "
    "GROUP BY name, commit_id, cells.id, recipe, isolated, imported, purpose, stage IS 'gpu' UNION "
    "SELECT max(id) FROM tagged WHERE purpose = 'sweep' GROUP BY name, commit_id) "
    "SELECT id AS run, name, purpose, imported, started_at, "
    "strftime('%s') - strftime('%s', started_at) AS age_s, "
    "CASE WHEN purpose = 'sweep' AND branch = '' THEN count(*) FILTER (WHERE purpose = 'sweep' AND "
    "branch = '') OVER later "
    "ELSE count(*) FILTER (WHERE purpose = 'sweep') OVER later END AS newer, "
    "CASE WHEN id IN (SELECT * FROM evidence) THEN (SELECT 'the tag ' || tag FROM tagged WHERE "
    "tagged.id = runs.id) "
    "WHEN id IN (SELECT id FROM latest UNION SELECT max(id) FROM sweeps GROUP BY name) THEN 'the "
    "latest of its matrix' "
    "WHEN id IN (SELECT * FROM last_verdicts) THEN 'the last verdict of a cell' "
    "WHEN id IN (SELECT id FROM told) THEN 'the next notification compares with it' "
    "WHEN id IN (SELECT max(id) FROM sweeps WHERE " REF " GLOB '*[0-9].[0-9]*' GROUP BY name, " REF
    ") "
    "THEN 'the latest at ' || " REF " "
    "WHEN project IS NULL AND id IN (SELECT max(id) FROM sweeps GROUP BY name, "
    "json_extract(source, '$.url'), json_extract(source, '$.subdir')) "
    "THEN 'the latest of its source' END AS kept "
    "FROM runs WHERE purpose != 'pruned' "
    "WINDOW later AS (PARTITION BY name ORDER BY id ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED "
    "FOLLOWING) ORDER BY id";

bool store_list_runs(aged_runs *out, arena *a, store *s, error *err)
{
    static const field fields[] = {FIELD_STRUCT(aged_run, run, INLINE, run_fields),
                                   FIELD(aged_run, age_s, DOUBLE),
                                   FIELD(aged_run, newer, LONG),
                                   FIELD(aged_run, kept, TEXT),
                                   {0}};
    return QUERY_ROWS(out, fields, a, s, list_runs, NULL, err);
}

/* Beside the rows that are reused, the newest of each outcome stays for all inputs that are still
 * in use. Otherwise an older verdict would be recalled, a grouped pass that --isolate refuted would
 * count again, and a flaky cell would look steady. */
static const char remove_cells[] =
    "WITH live AS MATERIALIZED (SELECT DISTINCT inputs, reused_from FROM cells WHERE inputs IS NOT "
    "NULL AND run NOT IN " PRUNED "), "
    "needed AS (SELECT reused_from, inputs FROM live WHERE reused_from IS NOT NULL UNION "
    "SELECT max(run), inputs FROM cells JOIN runs ON runs.id = run WHERE reused_from IS NULL AND "
    "inputs IN (SELECT inputs FROM live) GROUP BY inputs, verdict, basis, isolated) "
    "DELETE FROM cells WHERE run IN " PRUNED " AND rowid NOT IN (SELECT cells.rowid FROM needed "
    "JOIN cells ON cells.inputs = needed.inputs AND cells.run = needed.reused_from AND "
    "cells.reused_from IS NULL)";

bool store_prune(store *s, const aged_runs *runs, error *err)
{
    SCOPED_ARENA(a);
    json_t *numbers = document_own(a, json_array());
    EACH(old, runs) {
        json_array_append_new(numbers, json_integer(old->run.number));
    }
    static const char *const steps[] = {
        "UPDATE runs SET purpose = 'pruned', resume_key = '' WHERE id IN (SELECT value FROM "
        "json_each(:runs))",
        remove_cells,
        /* Otherwise a bundle that came from such a run would be merged into what is left of it. */
        "DELETE FROM parts WHERE run IN " PRUNED,
        "DELETE FROM builds WHERE run IN " PRUNED
        " AND NOT EXISTS (SELECT 1 FROM cells WHERE build = builds.id)",
        "DELETE FROM runs WHERE purpose = 'pruned' AND NOT EXISTS (SELECT 1 FROM cells WHERE run = "
        "runs.id) AND NOT EXISTS (SELECT 1 FROM builds WHERE run = runs.id)",
        "WITH RECURSIVE used (digest) AS (SELECT kernels FROM cells UNION SELECT json_extract(was, "
        "'$.kernels') FROM cells WHERE was IS NOT NULL "
        "UNION SELECT base FROM used JOIN kernel_tables USING (digest)) DELETE FROM kernel_tables "
        "WHERE digest NOT IN (SELECT digest FROM used WHERE digest IS NOT NULL)",
        "DELETE FROM culprits WHERE ended IS NOT NULL AND NOT EXISTS (SELECT 1 FROM runs WHERE "
        "runs.name = culprits.name AND runs.branch = culprits.branch AND purpose != 'pruned' AND "
        "id >= culprits.run AND id < ended)",
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (!query_do(s, steps[i], WITH({"runs", json_incref(numbers)}), err)) {
            return false;
        }
    }
    return true;
}

const text_map *store_paths_in_use(arena *a, store *s, error *err)
{
    SCOPED_ARENA(scratch);
    text_list rows;
    if (!query_texts(
            &rows, scratch, s,
            "SELECT 'logs/' || id AS path FROM runs WHERE purpose != 'pruned' UNION "
            "SELECT 'artifacts/' || id FROM runs WHERE purpose != 'pruned' UNION "
            "SELECT 'logs/' || id || '/' FROM runs UNION "
            "SELECT 'artifacts/kept/' || json_extract(value, '$.sha256') FROM cells, "
            "json_each(kept) WHERE kept != '[]' AND run NOT IN " PRUNED " UNION "
            "SELECT log FROM builds UNION SELECT log FROM cells WHERE log IS NOT NULL UNION "
            "SELECT 'artifacts/' || reused_from || '/' || id || '.pack' FROM cells WHERE "
            "reused_from NOT IN (SELECT id FROM runs WHERE purpose != 'pruned')",
            NULL, err)) {
        return NULL;
    }
    text_map *paths = map_new(a);
    EACH(path, &rows) {
        map_add(paths, *path);
    }
    return paths;
}

static double ask_number(store *s, const char *sql)
{
    long number = 0;
    error ignored;
    query_number(&number, s, sql, NULL, &ignored);
    return (double)number;
}

double store_bytes_in_use(store *s)
{
    return ask_number(s, "SELECT (page_count - freelist_count) * page_size AS number FROM "
                         "pragma_page_count, pragma_freelist_count, pragma_page_size");
}

bool store_compact(store *s, error *err)
{
    bool slack = ask_number(s, "SELECT freelist_count AS number FROM pragma_freelist_count") > 0;
    return (!slack || query_script(s, "VACUUM", err)) &&
           query_script(s, "PRAGMA wal_checkpoint(TRUNCATE)", err);
}
