#include "store/ids.h"

#include "store/query.h"

text_list store_cell_ids(arena *a, store *s, long run)
{
    text_list ids;
    error ignored;
    query_texts(&ids, a, s,
                "SELECT id FROM cells WHERE run = (SELECT max(id) FROM runs WHERE "
                "id = :run OR (:run = 0 AND purpose <> 'bisect'))",
                WITH(ARG(run, run)), &ignored);
    return ids;
}
