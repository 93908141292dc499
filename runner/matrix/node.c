#include "matrix/node.h"

#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

/* Where each key of the format belongs, to tell a wrong indentation from a wrong word. */
static const struct {
    const char *where;
    const char *keys[12];
} homes[] = {
    {"at the top level",
     {"name", "source", "build", "check", "matrix", "require", "allow-failure", "toolchains"}},
    {"under \"source\"", {"url", "ref", "subdir", "skip-submodules"}},
    {"under \"build\"",
     {"recipe", "prepare", "command", "args", "env", "packages", "artifacts", "force-targets",
      "network", "timeout"}},
    {"under \"check\"", {"load", "gpu"}},
    {"under \"matrix\"", {"gcc", "cuda", "gencode", "torch", "python", "include", "exclude"}},
};

void reader_describe(const reader *r, place at, const char *format, ...)
{
    char text[sizeof r->err->text];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    error_describe(r->err, STATUS_USAGE, "%s:%zu:%zu: %s", r->path, at.line, at.column, text);
}

const char *reader_hint(arena *a, const char *typed, const char *const *choices)
{
    const char *near = text_suggest(typed, choices);
    if (near) {
        return text_format(a, "; did you mean \"%s\"?", near);
    }
    text_list all = {0};
    for (; *choices; choices++) {
        text_list_add(a, &all, *choices);
    }
    return text_format(a, "; the choices are %s", text_list_join(a, &all, ", "));
}

const node *node_get(const node *map, const char *key)
{
    for (size_t i = 0; map && map->kind == NODE_MAP && i < map->count; i++) {
        if (strcasecmp(map->items[i].key->text, key) == 0) {
            return map->items[i].value;
        }
    }
    return NULL;
}

size_t node_length(const node *list)
{
    if (!list || list->kind == NODE_NULL) {
        return 0;
    }
    return list->kind == NODE_LIST ? list->count : 1;
}

const node *node_item(const node *list, size_t index)
{
    return list->kind == NODE_LIST ? list->items[index].value : list;
}

static bool among_any_case(const char *key, const char *const *keys)
{
    while (*keys && strcasecmp(key, *keys) != 0) {
        keys++;
    }
    return *keys != NULL;
}

static bool unknown_key(const reader *r, const node *key, const char *const *keys)
{
    for (size_t i = 0; i < COUNT_OF(homes); i++) {
        if (among_any_case(key->text, homes[i].keys)) {
            return mistake(r, key->at, "unknown key \"%s\" here; it belongs %s", key->text,
                           homes[i].where);
        }
    }
    return mistake(r, key->at, "unknown key \"%.80s\"%s", key->text,
                   reader_hint(r->a, key->text, keys));
}

bool node_check_keys(const reader *r, const node *map, const char *what, const char *const *keys)
{
    if (!map || map->kind == NODE_NULL) {
        return true;
    }
    if (map->kind != NODE_MAP) {
        return mistake(r, map->at, "%s must be a mapping, such as {%s: ...}", what, keys[0]);
    }
    for (size_t i = 0; i < map->count; i++) {
        const node *key = map->items[i].key;
        if (!among_any_case(key->text, keys)) {
            return unknown_key(r, key, keys);
        }
        for (size_t j = 0; j < i; j++) {
            const node *first = map->items[j].key;
            if (strcasecmp(key->text, first->text) == 0) {
                return mistake(r, key->at, "duplicate key \"%s\", first on line %zu; keep one",
                               key->text, first->at.line);
            }
        }
    }
    return true;
}

bool node_text(const char **out, const reader *r, const node *n, const char *what)
{
    if (!n) {
        return true;
    }
    if (n->kind == NODE_LIST || n->kind == NODE_MAP) {
        return mistake(r, n->at, "%s must be text, not a %s; put it in quotes if it is meant so",
                       what, n->kind == NODE_LIST ? "list" : "mapping");
    }
    if (n->kind == NODE_NULL || !*n->text) {
        return mistake(r, n->at, "%s is empty; give it a value, or remove it", what);
    }
    *out = n->text;
    return true;
}
