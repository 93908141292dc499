#include "store/ids.h"

#include "store/query.h"

text_list store_cell_ids(arena *a, store *s, long run)
{
    error ignored;
    const json_t *rows = query(a, s,
                               "SELECT id FROM cells WHERE run = (SELECT max(id) FROM runs WHERE "
                               "id = :run OR (:run = 0 AND purpose <> 'bisect'))",
                               json_pack("{sI}", "run", (json_int_t)run), &ignored);
    text_list ids = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        text_list_add(a, &ids, document_text(json_array_get(rows, i), "id"));
    }
    return ids;
}
