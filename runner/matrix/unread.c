#include "matrix/unread.h"

#include <string.h>

#include "matrix/rules.h"
#include "model/run.h"

/* What a shell script's comments hide. Private to matrix/. */

/* The closing quote; or the end, where a command within makes that unclear. */
static char *quote_end(char *at)
{
    if (*at == '\'') {
        return strchrnul(at + 1, '\'');
    }
    for (at++; *at && *at != '"'; at++) {
        if (text_starts(at, "$(") || *at == '`') {
            return strchr(at, '\0');
        }
        at += *at == '\\' && at[1];
    }
    return at;
}

/* The word that ends the here-document whose "<<" is at `at`. */
static const char *document_word(arena *a, const char *at)
{
    at += strspn(at, "<- \t");
    text_list words = text_words(a, text_slice(a, at, strcspn(at, " \t\n;&|<>)")));
    return words.count ? words.items[0] : "";
}

/* From the line break before a here-document to the one after the line that ends it. */
static char *document_end(char *at, const char *word)
{
    while (*at) {
        const char *line = at + 1 + strspn(at + 1, "\t");
        at = strchrnul(line, '\n');
        if ((size_t)(at - line) == strlen(word) && text_starts(line, word)) {
            break;
        }
    }
    return at;
}

char *script_without_comments(arena *a, const char *script)
{
    char *copy = text_copy(a, script);
    text_list documents = {0};
    bool between_words = true;
    for (char *at = copy; *at; at += *at != '\0') {
        char letter = *at;
        if (letter == '#' && between_words) {
            memset(at, ' ', strcspn(at, "\n"));
        } else if (letter == '\\') {
            at++;
        } else if (letter == '"' || letter == '\'') {
            at = quote_end(at);
        } else if (text_starts(at, "<<")) {
            text_list_add(a, &documents, document_word(a, at));
            at += strspn(at, "<") - 1;
        } else if (letter == '\n') {
            for (size_t i = 0; i < documents.count; i++) {
                at = document_end(at, documents.items[i]);
            }
            documents = (text_list){0};
        }
        between_words = strchr(" \t\n;&|", letter);
    }
    return copy;
}

/* Keys of GitHub's `strategy` and `matrix` that people carry over. */
static const struct {
    const char *names[5];
    const char *remedy;
} foreign[] = {
    {{"fail-fast", "fail_fast"}, "remove it: a sweep goes on unless you give run --fail-fast"},
    {{"max-parallel", "max_parallel"}, "remove it, and give run --jobs N"},
    {{"os", "runs-on", "platform", "container"},
     "remove it: cells build on this machine, or in an image under \"toolchains\""},
    {{"llvm", "msvc"}, "the axes for a host compiler are gcc and clang"},
};

/* Every text that a placeholder can reach a build or a check through, a line or more for each. */
static const char *live_text(arena *a, const matrix_build *b)
{
    const char *scripts[] = {b->prepare, b->command, b->check_load, b->check_gpu};
    const text_list *lists[] = {&b->args,      &b->env,  &b->packages, &b->pip,
                                &b->artifacts, &b->keep, &b->show};
    text_list texts = {0};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        text_list_add(a, &texts, scripts[i] ? script_without_comments(a, scripts[i]) : "");
    }
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        text_list_extend(a, &texts, lists[i]);
    }
    return text_list_join(a, &texts, "\n");
}

static bool is_named(const char *text, const char *axis)
{
    SCOPED_ARENA(a);
    return strcasestr(text, text_format(a, "${matrix.%s}", axis));
}

static bool refuse(const matrix *m, const char *axis, const char *why, error *err)
{
    const reader r = {.path = m->rules->path, .err = err};
    return mistake(&r, m->rules->axis_at[axis_find(&m->rules->axes, axis)],
                   "nothing reads the axis \"%s\", so no cell would test it; %s", axis, why);
}

static const char *remedy_for(arena *a, const char *axis)
{
    for (size_t i = 0; i < COUNT_OF(foreign); i++) {
        if (text_among(spelling_fold(a, axis), foreign[i].names)) {
            return foreign[i].remedy;
        }
    }
    return text_format(a,
                       "write ${matrix.%s} in build.args, build.env or a script, outside its "
                       "comments, or remove the axis",
                       axis);
}

/* The axis chooses the Python of the cell's torch, and a cell may have no torch. */
static bool check_python(const matrix *m, const char *text, error *err)
{
    const text_list *axes = &m->rules->axes;
    return !text_list_has(axes, "python") || text_list_has(axes, "torch") ||
           text_equal(m->build.recipe, "torch") || text_equal(m->build.recipe, "python") ||
           is_named(text, "python") ||
           refuse(m, "python",
                  "it chooses the Python of a torch, and these cells have none. Add a torch axis, "
                  "write packages: [\"python=${matrix.python}\"] under build, or remove the axis",
                  err);
}

bool unread_check_file(const matrix *m, error *err)
{
    SCOPED_ARENA(a);
    const char *text = live_text(a, &m->build);
    for (size_t i = FIXED_AXES; i < m->rules->axes.count; i++) {
        const char *axis = m->rules->axes.items[i];
        if (spelling_kind(axis) == KIND_WORD && !is_named(text, axis)) {
            return refuse(m, axis, remedy_for(a, axis), err);
        }
    }
    return !m->build.recipe || check_python(m, text, err);
}

bool unread_names_torch(const char *text)
{
    return strcasestr(text, "torch") || strstr(text, "ATen/") || strstr(text, "c10/");
}

bool unread_check_project(const matrix *m, bool (*project_uses_torch)(void *context), void *context,
                          error *err)
{
    SCOPED_ARENA(a);
    const char *text = live_text(a, &m->build);
    if (!text_list_has(&m->rules->axes, "torch")) {
        return check_python(m, text, err);
    }
    return text_equal(m->build.recipe, "torch") || unread_names_torch(text) ||
           project_uses_torch(context) ||
           refuse(m, "torch",
                  "neither the project's code nor this file's scripts name torch. Remove the axis "
                  "or, if the build fetches the code that uses it, write env: {TORCH: "
                  "\"${matrix.torch}\"} under build",
                  err);
}
