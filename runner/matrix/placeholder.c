/* ${matrix.AXIS} in the texts of `build` and `check`. */
#include <string.h>
#include <strings.h>

#include "matrix/rules.h"

#define OPENING "${matrix."

/* GitHub's ${{ matrix.std }} and the like, which the shell would refuse in every build. */
static bool has_lookalike(const char *text)
{
    for (const char *at = text; (at = strstr(at, "${")); at++) {
        const char *word = at + 1 + strspn(at + 1, "{ ");
        if (strncasecmp(word, "matrix.", strlen("matrix.")) == 0 && !text_starts(at, OPENING)) {
            return true;
        }
    }
    return false;
}

bool placeholders_check(const reader *r, const node *n, const text_list *axes)
{
    if (has_lookalike(n->text)) {
        return mistake(r, n->at, "an axis is named as ${matrix.AXIS}: one brace, and no spaces");
    }
    for (const char *at = n->text; (at = strstr(at, OPENING)); at++) {
        SCOPED_ARENA(scratch);
        const char *name = text_after(scratch, at, OPENING, "}");
        if (!axes) {
            return mistake(r, n->at,
                           "this is the same for all cells; use ${matrix.AXIS} only in env, args, "
                           "prepare, command, artifacts, packages, show and the checks");
        }
        if (!strchr(at, '}')) {
            return mistake(r, n->at, "\"%.40s\" is not closed; add its \"}\"", at);
        }
        if (axis_find(axes, name) < 0) {
            return mistake(r, n->at, "the matrix has no axis \"%.40s\"%s", name,
                           reader_hint(scratch, name, axes->items));
        }
    }
    return true;
}

const char *placeholders_fill(arena *a, const char *text, const text_list *axes,
                              const char *const *values)
{
    if (!text || !strstr(text, OPENING)) {
        return text;
    }
    SCOPED_ARENA(scratch);
    buffer out = {0};
    for (const char *at; (at = strstr(text, OPENING)) && strchr(at, '}');
         text = strchr(at, '}') + 1) {
        long axis = axis_find(axes, text_after(scratch, at, OPENING, "}"));
        buffer_add(a, &out, text, (size_t)(at - text));
        buffer_print(a, &out, "%s", values && axis >= 0 ? values[axis] : "1");
    }
    buffer_add(a, &out, text, strlen(text));
    return out.data;
}

static text_list fill_all(arena *a, const text_list *texts, const grid *g, const cell *c)
{
    text_list filled = {0};
    for (size_t i = 0; i < texts->count; i++) {
        text_list_add(a, &filled, placeholders_fill(a, texts->items[i], &g->axes, c->values));
    }
    return filled;
}

matrix_build matrix_build_for(arena *a, const matrix *m, const grid *g, const cell *c)
{
    matrix_build b = m->build;
    const char **texts[] = {&b.prepare, &b.command, &b.check_load, &b.check_gpu};
    text_list *lists[] = {&b.args, &b.env, &b.packages, &b.artifacts, &b.show};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        *texts[i] = placeholders_fill(a, *texts[i], &g->axes, c->values);
    }
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        *lists[i] = fill_all(a, lists[i], g, c);
    }
    return b;
}
