#include "store/changes.h"

#include "store/query.h"

/* The latest row of the cell `new` as of the old run, less the verdicts that are listed. */
#define EARLIER(column, verdicts)                                                                  \
    "(SELECT earlier." column                                                                      \
    " FROM cells AS earlier JOIN runs ON runs.id = earlier.run WHERE earlier.id = new.id AND "     \
    "earlier.run <= :old AND (earlier.run = :old OR (name = :name AND branch = :branch AND "       \
    "purpose = 'sweep' AND "                                                                       \
    "announced >= :announced)) AND earlier.verdict NOT IN (" verdicts                              \
    ") ORDER BY earlier.run DESC LIMIT 1)"
#define PAIRS                                                                                      \
    "cells AS new LEFT JOIN cells AS old ON old.rowid = " EARLIER("rowid", "'pending', 'error'")

static const struct {
    const char *key, *sql;
} parts[] = {
    {"cells",
     "SELECT new.position, old.run AS old_run, old.verdict AS old_verdict, old.cause AS "
     "old_cause, (SELECT json_extract(source, '$.commit') FROM runs WHERE id = old.run) "
     "AS old_commit, " EARLIER(
         "verdict",
         "'pending'") " AS last FROM " PAIRS
                      " WHERE new.run = :new AND new.verdict != 'pending' AND "
                      "(new.verdict = 'error' OR old.verdict != new.verdict OR "
                      "last = 'error' OR (last IS NULL AND new.verdict IN ('fail', 'unproven') AND "
                      "new.id IN (SELECT id FROM cells WHERE run = :old))) ORDER BY new.position"},
    {"added", "SELECT id FROM cells WHERE run = :new AND id NOT IN (SELECT id FROM cells WHERE run "
              "= :old) ORDER BY position"},
    {"gone", "SELECT id FROM cells WHERE run = :old AND id NOT IN (SELECT id FROM cells WHERE run "
             "= :new) ORDER BY position"},
    {"tools", "SELECT DISTINCT tool.key AS kind, json_extract(new.axes, '$.' || tool.key) AS "
              "value, json_extract(old.resolved, '$.' || tool.key) AS old, "
              "json_extract(new.resolved, '$.' || tool.key) AS new FROM " PAIRS
              " CROSS JOIN json_each(new.fingerprints) AS tool WHERE new.run = :new AND "
              "new.fingerprints != old.fingerprints AND tool.value != "
              "json_extract(old.fingerprints, '$.' || tool.key) ORDER BY 1, 2"},
    {"recipe", "SELECT 1 FROM " PAIRS " WHERE new.run = :new AND new.recipe != old.recipe LIMIT 1"},
};

bool store_compare(json_t *run, store *s, baseline since, error *err)
{
    SCOPED_ARENA(a);
    json_t *parameters = document_own(
        a, json_pack("{sO sO sO sI sb}", "new", json_object_get(run, "run"), "branch",
                     json_object_get(run, "branch"), "name", json_object_get(run, "name"), "old",
                     (json_int_t)since.run, "announced", since.announced));
    /* A branch starts from the file's own ref, which in turn is compared with nothing else. */
    const json_t *found = query(
        a, s,
        "SELECT id AS run, name, branch, source, started_at FROM runs WHERE (id = :old AND purpose "
        "!= 'pruned') OR (:old = 0 AND id < :new AND name = :name AND purpose = 'sweep' AND "
        "announced >= :announced AND (:branch IS NOT NULL OR branch = '')) ORDER BY branch IS "
        ":branch DESC, branch = '' DESC, id DESC LIMIT 1",
        json_incref(parameters), err);
    json_t *old = json_array_get(found, 0);
    if (!old) {
        json_object_set_new(run, "compared", json_null());
        return found &&
               (since.run == 0 || error_set(err, STATUS_USAGE, "there is no run %ld", since.run));
    }
    json_object_set(parameters, "old", json_object_get(old, "run"));
    json_object_set(parameters, "name", json_object_get(old, "name"));
    json_object_set(parameters, "branch", json_object_get(old, "branch"));
    json_t *compared = document_own(a, json_pack("{sO}", "old", old));
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        json_t *rows = query(a, s, parts[i].sql, json_incref(parameters), err);
        if (!rows) {
            return false;
        }
        json_object_set(compared, parts[i].key, rows);
    }
    json_object_set_new(compared, "recipe",
                        json_boolean(json_array_size(json_object_get(compared, "recipe")) > 0));
    json_object_set(run, "compared", compared);
    return true;
}

bool store_announce(store *s, long run, error *err)
{
    return query_do(s, "UPDATE runs SET announced = 1 WHERE id = :run",
                    json_pack("{sI}", "run", (json_int_t)run), err);
}
