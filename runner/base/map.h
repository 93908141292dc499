/* A map from texts to pointers, which also numbers its keys in the order of their coming. */
#ifndef CUSWEEP_BASE_MAP_H
#define CUSWEEP_BASE_MAP_H

#include <jansson.h>

#include "base/text.h"

typedef struct {
    arena *a;
    text_list keys;
    void **values; /* beside the keys */
    json_t *positions;
} text_map;

text_map *map_new(arena *a);

/* The position of a key, which is copied and added if it is new. */
size_t map_position(text_map *m, const char *key);

/* Whether the key was new. */
bool map_add(text_map *m, const char *key);

void map_set(text_map *m, const char *key, const void *value);

/* These accept NULL for both. */
long map_find(const text_map *m, const char *key); /* its position, or -1 */
bool map_has(const text_map *m, const char *key);
void *map_get(const text_map *m, const char *key);

/* A few names with their values, in order. Starts as {0}. */
typedef struct {
    const char *name, *value;
} pair;

typedef struct {
    pair *items;
    size_t count;
} pairs;

void pairs_add(arena *a, pairs *list, const char *name, const char *value);
const char *pairs_get(const pairs *list, const char *name); /* or NULL */
bool pairs_equal(const pairs *left, const pairs *right);

#endif
