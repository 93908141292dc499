/* A YAML or JSON document as a tree that remembers where each piece was written. */
#ifndef CUSWEEP_MATRIX_YAML_H
#define CUSWEEP_MATRIX_YAML_H

#include "base/error.h"
#include "base/text.h"

typedef struct {
    size_t line, column; /* from 1 */
} place;

typedef enum {
    NODE_NULL,
    NODE_TEXT, /* every scalar, as written: 2.10 stays 2.10 */
    NODE_LIST,
    NODE_MAP
} node_kind;

typedef struct node node;

typedef struct {
    const node *key; /* NULL in a list */
    const node *value;
} entry;

/* Aliases share their node, and merge keys are already applied. */
struct node {
    node_kind kind;
    place at;
    const char *text; /* "" unless it is a scalar */
    bool plain;       /* a scalar without quotes */
    entry *items;
    size_t count;
    size_t nodes, bytes; /* its size, with aliases expanded */
};

/* What all steps of reading one file share. */
typedef struct {
    arena *a;
    const char *path;
    error *err;
    text_list *warnings;
    size_t values; /* of axes and selectors, so far */
} reader;

/* NULL after a mistake. */
const node *node_load(reader *r, const char *text, size_t size);

void reader_describe(const reader *r, place at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define mistake(...) (reader_describe(__VA_ARGS__), error_false())

/* The value of a key in any letter case, or NULL. Accepts NULL. */
const node *node_get(const node *map, const char *key);

/* The items of a list; anything else but null counts as a list of one. Accepts NULL. */
size_t node_length(const node *list);
const node *node_item(const node *list, size_t index);

/* Checks that the node, if there is one, is a mapping with only these keys, each once. */
bool node_check_keys(const reader *r, const node *map, const char *what, const char *const *keys);

/* A scalar that is not empty. An absent node leaves `*out` as it is. */
bool node_text(const char **out, const reader *r, const node *n, const char *what);

/* '; did you mean "x"?', or else the choices. */
const char *reader_hint(arena *a, const char *typed, const char *const *choices);

#endif
