/* The identity of what a matrix file means, taken from its normalised form. */
#include <string.h>

#include "base/digest.h"
#include "matrix/rules.h"

/* The length in front keeps ("ab", "c") apart from ("a", "bc"), and NULL from "". */
static void add_text(arena *a, buffer *out, const char *text)
{
    buffer_print(a, out, "%ld:%s,", text ? (long)strlen(text) : -1L, text ? text : "");
}

static void add_list(arena *a, buffer *out, const text_list *list)
{
    buffer_print(a, out, "%zu[", list->count);
    for (size_t i = 0; i < list->count; i++) {
        add_text(a, out, list->items[i]);
    }
}

/* A file without the key keeps the identity that it had before the key existed. */
static void add_if_set(arena *a, buffer *out, const char *key, const text_list *list)
{
    if (list->count > 0) {
        add_text(a, out, key);
        add_list(a, out, list);
    }
}

static void add_build(arena *a, buffer *out, const matrix_build *b)
{
    const char *texts[] = {b->recipe, b->prepare, b->command, b->check_load, b->check_gpu};
    const text_list *lists[] = {&b->args, &b->env, &b->packages, &b->artifacts};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        add_text(a, out, texts[i]);
    }
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        add_list(a, out, lists[i]);
    }
    buffer_print(a, out, "%d,%d,%ld,", b->force_targets, b->network, b->timeout_s);
    add_if_set(a, out, "pass-env", &b->pass_env);
    add_if_set(a, out, "secrets", &b->secrets);
    add_if_set(a, out, "show", &b->show);
}

static void add_pins(arena *a, buffer *out, const matrix_pins *pins)
{
    text_list lines = {0};
    for (size_t i = 0; i < pins->count; i++) {
        const matrix_pin *pin = &pins->items[i];
        text_list_add(a, &lines,
                      text_format(a, "%s %s %s %s", pin->axis, pin->version,
                                  pin->path ? "path" : "image",
                                  pin->path ? pin->path : pin->image));
    }
    text_list_sort(&lines);
    add_list(a, out, &lines);
}

static void add_rules(arena *a, buffer *out, const matrix_rules *rules)
{
    const selectors *lists[] = {&rules->exclude, &rules->require, &rules->allow_failure};
    add_list(a, out, &rules->axes);
    buffer_print(a, out, "%d,%zu,", rules->has_require, rules->include.count);
    for (size_t axis = 0; axis < rules->axes.count; axis++) {
        add_list(a, out, &rules->whole.values[axis]);
        for (size_t i = 0; i < rules->include.count; i++) {
            add_list(a, out, &rules->include.items[i].values[axis]);
        }
    }
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        buffer_print(a, out, "%zu[", lists[i]->count);
        for (size_t j = 0; j < lists[i]->count; j++) {
            add_text(a, out, selector_text(a, &lists[i]->items[j], &rules->axes));
        }
    }
}

const char *matrix_digest(arena *a, const matrix *m)
{
    SCOPED_ARENA(scratch);
    buffer meaning = {0};
    const char *texts[] = {m->name, m->url, m->ref, m->subdir};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        add_text(scratch, &meaning, texts[i]);
    }
    if (m->skip_submodules.count > 0) {
        add_list(scratch, &meaning, &m->skip_submodules);
    }
    add_build(scratch, &meaning, &m->build);
    add_pins(scratch, &meaning, &m->pins);
    add_rules(scratch, &meaning, m->rules);
    return digest_text(a, buffer_text(&meaning));
}

const field matrix_build_fields[] = {
    FIELD(matrix_build, recipe, TEXT),     FIELD(matrix_build, prepare, TEXT),
    FIELD(matrix_build, command, TEXT),    FIELD(matrix_build, args, TEXTS),
    FIELD(matrix_build, env, TEXTS),       FIELD(matrix_build, packages, TEXTS),
    FIELD(matrix_build, artifacts, TEXTS), FIELD(matrix_build, force_targets, FLAG),
    FIELD(matrix_build, network, FLAG),    FIELD(matrix_build, timeout_s, LONG),
    FIELD(matrix_build, check_load, TEXT), FIELD(matrix_build, check_gpu, TEXT),
    FIELD(matrix_build, pass_env, TEXTS),  FIELD(matrix_build, secrets, TEXTS),
    FIELD(matrix_build, show, TEXTS),      {0},
};
