#include "init/guards.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "init/setting.h"
#include "recipe/recipe.h"

#define LISTS "CMakeLists.txt"

typedef struct {
    const char *text;
    size_t depth;
    bool holds; /* else the place is in a later branch */
} condition;

typedef struct {
    condition *items;
    size_t count;
} conditions;

typedef struct {
    const survey *s;
    const char *reason;
    guesses found;
} finder;

/* Those of the blocks that are open at the end of `text`, the outermost first. */
static conditions conditions_open(arena *a, const char *text)
{
    conditions open = {0};
    size_t depth = 0;
    for (const char *at = text; at; at = strchr(at, '\n')) {
        at += strspn(at, " \t\r\n");
        const char *word = text_lower(a, text_slice(a, at, strcspn(at, " \t\r\n(")));
        bool is_other = text_equal(word, "else") || text_equal(word, "elseif");
        depth += text_equal(word, "if");
        if (is_other && open.count > 0) {
            open.items[open.count - 1].holds = false;
        }
        if (text_equal(word, "if") || text_equal(word, "elseif")) {
            LIST_ADD(a, &open, (condition){text_slice(a, at, strcspn(at, ")")), depth, true});
        }
        depth -= depth > 0 && text_equal(word, "endif");
        while (open.count > 0 && open.items[open.count - 1].depth > depth) {
            open.count--;
        }
    }
    return open;
}

static void add_options_in(finder *f, const condition *one)
{
    const survey *s = f->s;
    const text_list words = text_split(s->a, one->text, " \t\r\n()${}\"");
    for (size_t i = 1; i < words.count; i++) {
        long known = map_find(s->names, words.items[i]);
        const setting *option = known >= 0 ? &s->settings.items[known] : NULL;
        if (!option || !*option->value || setting_has_word(option, "*cuda*|gpu?(s)|nvcc|cmake")) {
            continue;
        }
        bool leads_here_when_on = one->holds != text_equal(words.items[i - 1], "NOT");
        if (leads_here_when_on ? setting_is_on(option) : setting_is_off(option)) {
            guesses_add(s->a, &f->found,
                        setting_line(s, option, leads_here_when_on ? "OFF" : "ON", f->reason),
                        MOST_GUESSES);
        }
    }
}

static void add_options_around(finder *f, const char *text_before)
{
    SCOPED_ARENA(a);
    const conditions open = conditions_open(a, text_before);
    for (size_t i = open.count; i-- > 0;) {
        add_options_in(f, &open.items[i]);
    }
}

static const char *script_text(const survey *s, const char *file)
{
    return recipe_without_comments(s->a, survey_text(s->a, s->folder, file));
}

/* Those around each line by which a folder above `file` takes in the next. */
static void add_options_of_folders(finder *f, const char *file)
{
    arena *a = f->s->a;
    for (const char *below = file; strchr(below, '/'); below = path_parent(a, below)) {
        const char *folder = path_parent(a, below);
        const char *taking =
            text_format(a, "\\A(.*?)\\badd_subdirectory\\s*\\([^)]*?(?<![\\w-])\\Q%s\\E[/\"\\s)]",
                        path_name(folder));
        const char *before = NULL;
        for (const char *above = folder; !before && !text_equal(above, ".");) {
            above = path_parent(a, above);
            before = survey_match(a, script_text(f->s, path_join(a, above, LISTS)), taking);
        }
        add_options_around(f, before ? before : "");
    }
}

static const char *lines_before(arena *a, const char *text, long line)
{
    const char *at = text;
    for (; line > 1 && strchr(at, '\n'); line--) {
        at = strchr(at, '\n') + 1;
    }
    return text_slice(a, text, (size_t)(at - text));
}

guesses guards_of_failure(const survey *s, const trial *t)
{
    arena *a = s->a;
    const char *said = t->result.evidence;
    finder f = {.s = s,
                .reason = text_format(a, "leaves out the part that stops at: %.100s",
                                      draft_quote(a, said))};
    if (!text_equal(s->recipe, "cmake")) {
        return f.found;
    }
    const char *file = NULL;
    EACH(frame, &t->notes.frames) {
        const char *colon = strrchr(*frame, ':');
        if (colon && survey_match(a, *frame, "\\A\\w")) {
            file = text_slice(a, *frame, (size_t)(colon - *frame));
            add_options_around(&f,
                               lines_before(a, script_text(s, file), strtol(colon + 1, NULL, 10)));
        }
    }
    /* A compiler names its source from the top of the checkout. */
    const char *compiled = survey_match(a, said, "\\A(\\w[\\w./+-]*):\\d+");
    file = file || !compiled ? file : path_below(path_join(a, s->checkout, compiled), s->folder);
    add_options_of_folders(&f, file ? file : "");
    return f.found;
}
