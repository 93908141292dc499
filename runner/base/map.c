#include "base/map.h"

#include "base/document.h"

text_map *map_new(arena *a)
{
    text_map *m = arena_alloc(a, 1, sizeof *m);
    *m = (text_map){.a = a, .positions = document_own(a, json_object())};
    return m;
}

long map_find(const text_map *m, const char *key)
{
    const json_t *position = m ? json_object_get(m->positions, key) : NULL;
    return position ? (long)json_integer_value(position) : -1;
}

size_t map_position(text_map *m, const char *key)
{
    long known = map_find(m, key);
    if (known >= 0) {
        return (size_t)known;
    }
    size_t next = m->keys.count;
    json_object_set_new_nocheck(m->positions, key, json_integer((json_int_t)next));
    m->values = arena_extend(m->a, m->values, next, sizeof *m->values);
    m->values[next] = NULL;
    text_list_add(m->a, &m->keys, text_copy(m->a, key));
    return next;
}

bool map_add(text_map *m, const char *key)
{
    size_t before = m->keys.count;
    return map_position(m, key) == before;
}

void map_set(text_map *m, const char *key, const void *value)
{
    size_t at = map_position(m, key);
    m->values[at] = (void *)value;
}

bool map_has(const text_map *m, const char *key)
{
    return map_find(m, key) >= 0;
}

void *map_get(const text_map *m, const char *key)
{
    long at = map_find(m, key);
    return at < 0 ? NULL : m->values[at];
}

void pairs_add(arena *a, pairs *list, const char *name, const char *value)
{
    LIST_ADD(a, list, (pair){name, value});
}

const char *pairs_get(const pairs *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++) {
        if (text_equal(list->items[i].name, name)) {
            return list->items[i].value;
        }
    }
    return NULL;
}

bool pairs_equal(const pairs *left, const pairs *right)
{
    bool equal = left->count == right->count;
    for (size_t i = 0; equal && i < left->count; i++) {
        equal = text_equal(left->items[i].value, pairs_get(right, left->items[i].name));
    }
    return equal;
}
