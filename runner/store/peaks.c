#include "store/peaks.h"

#include "store/query.h"

peaks store_peaks(store *s, const char *name)
{
    SCOPED_ARENA(a);
    error ignored;
    const json_t *rows =
        query(a, s,
              "SELECT max(longest) AS longest, max(peak) AS peak FROM (SELECT max(max(cpu_s, "
              "builds.wall_s - starved_s)) AS longest, max(peak_kb) AS peak FROM builds WHERE run "
              "IN (SELECT id FROM runs WHERE name = :name) AND EXISTS (SELECT 1 FROM cells WHERE "
              "build = builds.id AND verdict = 'pass') GROUP BY run ORDER BY run DESC LIMIT 10)",
              json_pack("{so}", "name", document_string(name)), &ignored);
    const json_t *row = json_array_get(rows, 0);
    return (peaks){document_number(row, "longest"), (long)document_number(row, "peak")};
}
