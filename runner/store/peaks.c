#include "store/peaks.h"

#include "store/query.h"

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
