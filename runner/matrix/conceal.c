#include "matrix/conceal.h"

#include <stdlib.h>
#include <string.h>

#include "base/masker.h"
#include "matrix/rules.h"

#define AXIS_OPENING "${matrix."

/* One text of a build. */
typedef struct {
    const char **text;
    const char *previous; /* the argument before it */
    bool script;
    size_t kept; /* the size of a variable's name */
} passage;

typedef struct {
    passage *items;
    size_t count;
} passage_list;

typedef struct {
    arena *a;
    json_t *values; /* by name */
    json_t *names;  /* by value */
    text_list distinct;
} concealer;

/* The lists are copied, so that only this `build` changes with its passages. */
static passage_list passages_of(arena *a, matrix_build *build)
{
    passage_list passages = {0};
    text_list *const lists[] = {&build->env, &build->args};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        text_list copy = {0};
        text_list_extend(a, &copy, lists[i]);
        *lists[i] = copy;
        bool env = lists[i] == &build->env;
        for (size_t j = 0; j < copy.count; j++) {
            LIST_ADD(a, &passages,
                     (passage){.text = &copy.items[j],
                               .previous = !env && j > 0 ? copy.items[j - 1] : NULL,
                               .kept = env ? strcspn(copy.items[j], "=") : 0});
        }
    }
    const char **const scripts[] = {&build->prepare, &build->command, &build->check_load,
                                    &build->check_gpu, &build->fetch};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        if (*scripts[i]) {
            LIST_ADD(a, &passages, (passage){.text = scripts[i], .script = true});
        }
    }
    return passages;
}

static credential_list find_at(arena *a, const passage *p)
{
    return p->script ? credentials_in_script(a, *p->text)
                     : credentials_in_word(a, p->previous, *p->text);
}

static const char *name_for(concealer *c, const char *wanted, const char *value)
{
    if (!json_object_get(c->names, value) && json_object_size(c->values) <= CONCEAL_MOST) {
        const char *name = wanted;
        for (int n = 2; json_object_get(c->values, name); n++) {
            name = text_format(c->a, "%s_%d", wanted, n);
        }
        document_set_text(c->values, name, value);
        document_set_text(c->names, value, name);
    }
    return json_object_get(c->names, value) ? document_text(c->names, value) : wanted;
}

/* The same value may stand elsewhere with nothing to announce it. */
static void note_distinct(concealer *c, const passage *p, const credential_list *found)
{
    for (size_t i = 0; i < found->count && c->distinct.count <= CONCEAL_MOST; i++) {
        const credential *one = &found->items[i];
        const char *value = text_slice(c->a, *p->text + one->secret, one->end - one->secret);
        if (!one->maybe_user && masker_is_distinct(value)) {
            text_list_add_once(c->a, &c->distinct, value);
        }
    }
}

static void add_repeats(const concealer *c, const passage *p, credential_list *found)
{
    const char *text = *p->text;
    for (size_t i = 0; i < c->distinct.count; i++) {
        const char *value = c->distinct.items[i];
        size_t size = strlen(value);
        for (const char *at = text + p->kept; (at = strstr(at, value)); at += size) {
            size_t start = (size_t)(at - text);
            LIST_ADD(c->a, found, (credential){.start = start, .end = start + size});
        }
    }
}

/* The outer one first, and of equals the one with a name. */
static int by_place(const void *left, const void *right)
{
    const credential *l = left;
    const credential *r = right;
    return l->start != r->start ? (l->start > r->start) - (l->start < r->start)
           : l->end != r->end   ? (l->end < r->end) - (l->end > r->end)
                                : !l->name - !r->name;
}

/* The size of the ${matrix.AXIS} that `text` starts with, or 0. It must stay for the cells. */
static size_t axis_size(const char *text)
{
    const char *end = strncmp(text, AXIS_OPENING, strlen(AXIS_OPENING)) ? NULL : strchr(text, '}');
    return end ? (size_t)(end - text) + 1 : 0;
}

static const char *replace(concealer *c, const char *text, credential_list found)
{
    qsort(found.items, found.count, sizeof *found.items, by_place);
    buffer out = {0};
    const credential *next = found.items;
    const credential *last = found.items + found.count;
    for (size_t at = 0; text[at];) {
        while (next < last && next->end <= at) {
            next++;
        }
        size_t size = axis_size(text + at);
        if (size > 0 || next == last || at < next->start) {
            size = size > 0 ? size : 1;
            buffer_add(c->a, &out, text + at, size);
        } else {
            while (at + size < next->end && axis_size(text + at + size) == 0) {
                size++;
            }
            const char *value = text_slice(c->a, text + at, size);
            buffer_print(c->a, &out, CONCEAL_OPENING "%s}",
                         name_for(c, next->name ? next->name : "SECRET", value));
        }
        at += size;
    }
    return buffer_text(&out);
}

json_t *conceal_build(arena *a, matrix_build *build)
{
    concealer c = {a, document_own(a, json_object()), document_own(a, json_object()), {0}};
    passage_list passages = passages_of(a, build);
    credential_list *found = arena_alloc(a, passages.count, sizeof *found);
    for (size_t i = 0; i < passages.count; i++) {
        found[i] = find_at(a, &passages.items[i]);
        note_distinct(&c, &passages.items[i], &found[i]);
    }
    /* A repeat may come first, and must not be the one that names the value. */
    for (size_t i = 0; i < passages.count; i++) {
        if (found[i].count > 0) {
            replace(&c, *passages.items[i].text, found[i]);
        }
    }
    for (size_t i = 0; i < passages.count; i++) {
        add_repeats(&c, &passages.items[i], &found[i]);
        if (found[i].count > 0) {
            *passages.items[i].text = replace(&c, *passages.items[i].text, found[i]);
        }
    }
    return c.values;
}

json_t *conceal_matrix(arena *a, matrix *m, error *err)
{
    json_t *values = conceal_build(a, &m->build);
    if (json_object_size(values) > CONCEAL_MOST) {
        error_describe(err, STATUS_USAGE,
                       "%s holds more than %d passwords and tokens; keep them in a file, and name "
                       "that under build.show",
                       m->path, CONCEAL_MOST);
        return NULL;
    }
    /* The digest is published, and a weak password could be guessed from it. */
    matrix shown = *m;
    shown.url = masker_text(a, NULL, m->url);
    m->digest = matrix_digest(a, &shown);
    return values;
}

void conceal_learn(arena *a, text_list *known, const matrix_build *build)
{
    matrix_build copy = *build;
    passage_list passages = passages_of(a, &copy);
    for (size_t i = 0; i < passages.count; i++) {
        const passage *p = &passages.items[i];
        masker_learn_found(a, known, p->previous, *p->text, find_at(a, p));
    }
}

/* The name in the ${secret.NAME} at `at`, or NULL. */
static const char *name_at(arena *a, const char *at)
{
    at += strlen(CONCEAL_OPENING);
    size_t size = strspn(at, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    return size > 0 && at[size] == '}' ? text_slice(a, at, size) : NULL;
}

void conceal_names_in(arena *a, text_list *names, const char *text)
{
    for (const char *at = text; at && (at = strstr(at, CONCEAL_OPENING)); at++) {
        const char *name = name_at(a, at);
        if (name) {
            text_list_add_once(a, names, name);
        }
    }
}

text_list conceal_names(arena *a, const matrix_build *build)
{
    matrix_build copy = *build;
    passage_list passages = passages_of(a, &copy);
    text_list names = {0};
    for (size_t i = 0; i < passages.count; i++) {
        conceal_names_in(a, &names, *passages.items[i].text);
    }
    return names;
}

static const char *fill(arena *a, const char *text, const json_t *values)
{
    buffer out = {0};
    for (const char *at; (at = strstr(text, CONCEAL_OPENING));) {
        const char *name = name_at(a, at);
        const char *value = name ? document_text(values, name) : NULL;
        buffer_add(a, &out, text, (size_t)(at - text));
        buffer_print(a, &out, "%s", value ? value : "$");
        text = value ? strchr(at, '}') + 1 : at + 1;
    }
    return out.size > 0 ? text_format(a, "%s%s", out.data, text) : text;
}

matrix_build conceal_fill(arena *a, matrix_build build, const json_t *values)
{
    passage_list passages = passages_of(a, &build);
    for (size_t i = 0; i < passages.count; i++) {
        *passages.items[i].text = fill(a, *passages.items[i].text, values);
    }
    return build;
}
