/* The axes, and the selectors of `exclude`, `require` and `allow-failure`. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "matrix/rules.h"
#include "model/run.h"
#include "model/target.h"

/* Tells an axis of the user's own from a slip, which would otherwise multiply the cells. */

enum {
    LONGEST_NAME = 32
};

static const char *const own_keys[] = {"gcc",    "cuda",    "gencode", "torch",
                                       "python", "include", "exclude", NULL};

static const char *const top_keys[] = {"name",       "source",  "build",         "check",
                                       "matrix",     "require", "allow-failure", "allow_failure",
                                       "toolchains", NULL};

/* Other names for our axes. They are free for the user once ours is there too. */
static const struct {
    const char *axis;
    const char *names[8];
} synonyms[] = {
    {"gcc", {"g++", "gxx", "compiler"}},
    {"cuda", {"nvcc", "toolkit"}},
    {"gencode", {"arch", "archs", "architectures", "sm", "target", "targets"}},
    {"torch", {"pytorch"}},
    {"python", {"py"}},
};

const char *axis_compiler(const char *name)
{
    const char *const *kind = compiler_kinds;
    while (*kind && strcasecmp(*kind, name) != 0) {
        kind++;
    }
    return *kind;
}

long axis_find(const text_list *axes, const char *name)
{
    name = axis_compiler(name) ? "gcc" : name;
    for (size_t i = 0; i < axes->count; i++) {
        if (strcasecmp(axes->items[i], name) == 0) {
            return (long)i;
        }
    }
    return -1;
}

/* The keys that give the axes their values, in their order. */
static text_list all_keys(arena *a, const text_list *axes)
{
    text_list keys = {0};
    for (const char *const *kind = compiler_kinds; *kind; kind++) {
        text_list_add(a, &keys, *kind);
    }
    text_list_merge(a, &keys, axes);
    return keys;
}

/* Stricter than text_suggest, which would take nccl for gcc and cudnn for cuda. */
static bool one_slip_apart(const char *typed, const char *word)
{
    while (*typed && *typed == *word) {
        typed++;
        word++;
    }
    if (!*typed || !*word) {
        return strlen(typed) + strlen(word) <= 1;
    }
    return text_equal(typed + 1, word) || text_equal(typed, word + 1) ||
           text_equal(typed + 1, word + 1) ||
           (typed[0] == word[1] && typed[1] == word[0] && text_equal(typed + 2, word + 2));
}

static const char *meant_key(const node *map, const char *name)
{
    static const char *const endings[] = {"-version", "_version", "-versions", "_versions",
                                          "version",  "d",        NULL};
    for (const char *const *key = own_keys; *key; key++) {
        if (one_slip_apart(name, *key) ||
            (text_starts(name, *key) && text_among(name + strlen(*key), endings))) {
            return *key;
        }
    }
    for (size_t i = 0; i < COUNT_OF(synonyms); i++) {
        if (text_among(name, synonyms[i].names) && !node_get(map, synonyms[i].axis)) {
            return synonyms[i].axis;
        }
    }
    return NULL;
}

/* Returns NULL when `name` can be an axis beside the other keys of `map`, or else why not. */
static const char *axis_name_problem(arena *a, const node *map, const char *name)
{
    const char *folded = spelling_fold(a, name);
    if (text_among(folded, own_keys) || axis_compiler(folded)) {
        return NULL;
    }
    if (text_among(folded, top_keys)) {
        return text_format(a,
                           "\"%s\" belongs at the top level, not under \"matrix\"; remove its "
                           "indentation, or give the axis another name",
                           name);
    }
    const char *meant = meant_key(map, folded);
    if (meant) {
        return text_format(a, "unknown key \"%s\"; did you mean \"%s\"?", name, meant);
    }
    if (!spelling_only(name, LETTERS DIGITS "_-") || !strchr(LETTERS, name[0]) ||
        strlen(name) > LONGEST_NAME) {
        return text_format(a,
                           "\"%.80s\" cannot name an axis; start with a letter, and use up to %d "
                           "letters, digits, \"_\" and \"-\"",
                           name, LONGEST_NAME);
    }
    return NULL;
}

/* Reads the axes and the four lists of selectors. */

static const struct {
    const char *name, *example;
} fixed_axes[FIXED_AXES] = {
    {"gcc", "[12, 13]"}, {"cuda", "[12.6, 12.9]"}, {"gencode", "[sm_80, sm_90]"}};

/* Scalars that stand for values of one axis, with what YAML did to them undone. */
typedef struct {
    node *items;
    size_t count;
} scalars;

/* [12,4] is two items to YAML, and one version to much of the world. */
static bool is_decimal_comma(const char *axis, const node *left, const node *right)
{
    if (spelling_kind(axis) != KIND_VERSION || axis_compiler(axis) || !left->plain ||
        !right->plain || !spelling_only(left->text, DIGITS) ||
        !spelling_only(right->text, DIGITS) || left->at.line != right->at.line ||
        left->at.column + strlen(left->text) + 1 != right->at.column) {
        return false;
    }
    return !text_equal(axis, "cuda") || (strlen(left->text) == 2 && strlen(right->text) == 1);
}

static bool count_values(reader *r, place at, size_t more)
{
    r->values += more;
    return r->values <= MATRIX_MAX_VALUES ||
           mistake(r, at, "the file passes the limit of %d values; split it", MATRIX_MAX_VALUES);
}

static bool read_scalars(scalars *out, reader *r, const char *axis, const node *list, bool nested);

/* A nested list of targets becomes the one scalar that names their fat binary. */
static bool read_fat(node *out, reader *r, const node *list)
{
    SCOPED_ARENA(scratch);
    scalars members = {0};
    text_list ids = {0};
    if (!read_scalars(&members, r, "gencode", list, true)) {
        return false;
    }
    for (size_t i = 0; i < members.count; i++) {
        size_t before = ids.count;
        const char *wrong = target_read(&ids, scratch, members.items[i].text);
        if (wrong) {
            return mistake(r, members.items[i].at, "%s", wrong);
        }
        if (!count_values(r, members.items[i].at, ids.count - before)) {
            return false;
        }
    }
    target parts = target_parse(scratch, text_list_join(scratch, &ids, "+"));
    *out = (node){.kind = NODE_TEXT, .at = list->at, .text = target_id(r->a, parts)};
    return true;
}

static bool read_scalars(scalars *out, reader *r, const char *axis, const node *list, bool nested)
{
    bool targets = spelling_kind(axis) == KIND_TARGET;
    if (node_length(list) == 0) {
        return mistake(r, list->at, "%s has no values; give it at least one", axis);
    }
    out->items = arena_alloc(r->a, node_length(list), sizeof *out->items);
    for (size_t i = 0; i < node_length(list); i++) {
        node item = *node_item(list, i);
        node *last = out->count ? &out->items[out->count - 1] : NULL;
        if (item.kind == NODE_LIST && targets && !nested &&
            !read_fat(&item, r, node_item(list, i))) {
            return false;
        }
        if (item.kind != NODE_TEXT) {
            return mistake(r, item.at, "a value of %s must be a number or a word; write %s: [A, B]",
                           axis, axis);
        }
        if (strlen(item.text) > MATRIX_MAX_VALUE_TEXT) {
            return mistake(r, item.at, "this passes the limit of %d characters; write it as a list",
                           MATRIX_MAX_VALUE_TEXT);
        }
        if (last && is_decimal_comma(axis, last, &item)) {
            return mistake(r, last->at,
                           "the comma in \"%s,%s\" is ambiguous; write %s.%s for one version, or "
                           "put a space after it for two",
                           last->text, item.text, last->text, item.text);
        }
        /* Without quotes, YAML cuts arch=compute_80,code=sm_80 at its comma. */
        if (last && targets && strncasecmp(item.text, "code=", strlen("code=")) == 0 &&
            !strchr(last->text, ',')) {
            last->text = text_format(r->a, "%s,%s", last->text, item.text);
        } else {
            out->items[out->count++] = item;
        }
    }
    return true;
}

static bool read_values(text_list *out, reader *r, const char *axis, const node *list)
{
    SCOPED_ARENA(scratch);
    json_t *seen = document_own(scratch, json_object());
    scalars written = {0};
    if (!read_scalars(&written, r, axis, list, false)) {
        return false;
    }
    for (size_t i = 0; i < written.count; i++) {
        SCOPED_ARENA(turn);
        text_list values = {0};
        const char *wrong = spelling_values(&values, turn, axis, written.items[i].text);
        if (wrong) {
            return mistake(r, written.items[i].at, "%s", wrong);
        }
        if (!count_values(r, written.items[i].at, values.count)) {
            return false;
        }
        for (size_t j = 0; j < values.count; j++) {
            if (!json_object_get(seen, values.items[j])) {
                json_object_set_new(seen, values.items[j], json_true());
                text_list_add(r->a, out,
                              compiler_value(r->a, axis, text_copy(r->a, values.items[j])));
            }
        }
    }
    return true;
}

static bool read_term(term *out, reader *r, const char *axis, const node *list)
{
    scalars written = {0};
    if (!read_scalars(&written, r, axis, list, false)) {
        return false;
    }
    for (size_t i = 0; i < written.count; i++) {
        const char *wrong = term_read(out, r->a, axis, written.items[i].text);
        if (wrong) {
            return mistake(r, written.items[i].at, "%s", wrong);
        }
        if (out->count > MATRIX_MAX_CHOICES) {
            return mistake(r, list->at, "this passes the limit of %d choices; use a range",
                           MATRIX_MAX_CHOICES);
        }
    }
    size_t bounds = 0;
    for (size_t i = 0; i < out->count; i++) {
        bounds += out->items[i].count;
    }
    return count_values(r, list->at, bounds);
}

static bool check_selector_keys(const reader *r, const node *map, const text_list *axes)
{
    if (map->kind != NODE_MAP) {
        return mistake(r, map->at, "a selector must be a mapping, such as {gcc: 12, cuda: 12.9}");
    }
    for (size_t i = 0; i < map->count; i++) {
        const node *key = map->items[i].key;
        if (axis_find(axes, key->text) < 0) {
            return mistake(r, key->at, "the matrix has no axis \"%.80s\"%s", key->text,
                           reader_hint(r->a, key->text, axes->items));
        }
    }
    return node_check_keys(r, map, "a selector", all_keys(r->a, axes).items);
}

static bool check_selector_list(const reader *r, const node *list, const text_list *axes)
{
    if (list && node_length(list) > MATRIX_MAX_SELECTORS) {
        return mistake(r, list->at, "this passes the limit of %d selectors; join some with lists",
                       MATRIX_MAX_SELECTORS);
    }
    for (size_t i = 0; i < node_length(list); i++) {
        if (!check_selector_keys(r, node_item(list, i), axes)) {
            return false;
        }
    }
    return true;
}

static bool read_selectors(selectors *out, reader *r, const node *list, const text_list *axes)
{
    if (!check_selector_list(r, list, axes)) {
        return false;
    }
    const text_list keys = all_keys(r->a, axes);
    for (size_t i = 0; i < node_length(list); i++) {
        selector s = {.at = node_item(list, i)->at};
        EACH(key, &keys) {
            const node *value = node_get(node_item(list, i), *key);
            if (!value) {
                continue;
            }
            term t = {.axis = (size_t)axis_find(axes, *key),
                      .compiler = axis_compiler(*key),
                      .at = value->at};
            if (!read_term(&t, r, *key, value)) {
                return false;
            }
            LIST_ADD(r->a, &s, t);
        }
        LIST_ADD(r->a, out, s);
    }
    return true;
}

static bool read_product(product *out, reader *r, const node *map, const text_list *axes)
{
    *out = (product){map->at, arena_alloc(r->a, axes->count, sizeof *out->values)};
    const text_list keys = all_keys(r->a, axes);
    EACH(key, &keys) {
        const node *list = node_get(map, *key);
        if (list && !read_values(&out->values[axis_find(axes, *key)], r, *key, list)) {
            return false;
        }
    }
    return true;
}

static bool read_include(matrix_rules *out, reader *r, const node *list)
{
    if (!check_selector_list(r, list, &out->axes)) {
        return false;
    }
    for (size_t i = 0; i < node_length(list); i++) {
        product more;
        if (!read_product(&more, r, node_item(list, i), &out->axes)) {
            return false;
        }
        LIST_ADD(r->a, &out->include, more);
    }
    return true;
}

static int alphabetically(const void *left, const void *right)
{
    return strcasecmp(*(const char *const *)left, *(const char *const *)right);
}

static bool add_further_axis(text_list *axes, const reader *r, const node *map, entry e)
{
    static const char *const lists[] = {"include", "exclude", NULL};
    const char *name = e.key->text;
    const char *folded = spelling_fold(r->a, name);
    const char *wrong = axis_name_problem(r->a, map, name);
    if (wrong) {
        return mistake(r, e.key->at, "%s", wrong);
    }
    if (text_among(folded, lists) || axis_find(axes, name) >= 0) {
        return true;
    }
    if (node_length(e.value) > 0 && node_item(e.value, 0)->kind == NODE_MAP &&
        spelling_kind(folded) == KIND_WORD) {
        return mistake(r, e.key->at, "\"%s\" holds selectors, so it is not an axis%s", name,
                       reader_hint(r->a, name, lists));
    }
    text_list_add(r->a, axes, spelling_kind(folded) == KIND_WORD ? name : folded);
    return axes->count <= MATRIX_MAX_AXES ||
           mistake(r, e.key->at, "the matrix passes the limit of %d axes; remove some",
                   MATRIX_MAX_AXES);
}

static bool read_axis_names(text_list *axes, const reader *r, const node *map)
{
    for (size_t i = 0; i < FIXED_AXES; i++) {
        text_list_add(r->a, axes, fixed_axes[i].name);
    }
    if (node_get(map, "torch")) {
        text_list_add(r->a, axes, "torch");
    }
    size_t ordered = axes->count;
    for (size_t i = 0; i < map->count; i++) {
        if (!add_further_axis(axes, r, map, map->items[i])) {
            return false;
        }
    }
    qsort(axes->items + ordered, axes->count - ordered, sizeof *axes->items, alphabetically);
    for (size_t i = 0; i < FIXED_AXES; i++) {
        if (!node_get(map, fixed_axes[i].name) && !(i == AXIS_GCC && node_get(map, "clang"))) {
            return mistake(r, map->at, "the matrix lacks the axis \"%s\"; add a line like %s: %s",
                           fixed_axes[i].name, fixed_axes[i].name, fixed_axes[i].example);
        }
    }
    text_list keys = all_keys(r->a, axes);
    text_list_add_all(r->a, &keys, "include", "exclude", NULL);
    return node_check_keys(r, map, "matrix", keys.items);
}

static bool read_axes(matrix_rules *out, reader *r, const node *map)
{
    if (!read_axis_names(&out->axes, r, map)) {
        return false;
    }
    for (size_t i = 0; i < map->count; i++) {
        long axis = axis_find(&out->axes, map->items[i].key->text);
        if (axis >= 0) {
            out->axis_at[axis] = map->items[i].key->at;
        }
    }
    return read_product(&out->whole, r, map, &out->axes);
}

bool rules_read(matrix_rules *out, reader *r, const node *root)
{
    const node *map = node_get(root, "matrix");
    const node *require = node_get(root, "require");
    if (!map || map->kind != NODE_MAP) {
        return mistake(r, map ? map->at : root->at,
                       "\"matrix\" must give the axes; write matrix: {gcc: [12], cuda: [12.9], "
                       "gencode: [sm_80]}");
    }
    if (require && require->kind == NODE_NULL) {
        return mistake(r, require->at, "require is empty; remove it to require every cell");
    }
    *out = (matrix_rules){.path = text_copy(r->a, r->path), .has_require = require != NULL};
    return read_axes(out, r, map) &&
           read_selectors(&out->exclude, r, node_get(map, "exclude"), &out->axes) &&
           read_include(out, r, node_get(map, "include")) &&
           read_selectors(&out->require, r, require, &out->axes) &&
           read_selectors(&out->allow_failure, r, node_get(root, "allow-failure"), &out->axes);
}
