#include "init/instructions.h"

#include <string.h>

#include "base/file.h"
#include "init/setting.h"
#include "matrix/matrix.h"

/* A path is one of another machine, and a target is the cell's to choose. */
#define ASSIGNMENT "((?-i)[A-Za-z_]\\w*=[\\w.+-]+)(?![^\\s`;])"

enum {
    MOST_SETTINGS = 6,
    MOST_STEPS = 3
};

static const char *all_instructions(const survey *s)
{
    return text_format(s->a, "%s%s", buffer_text(&s->manual), buffer_text(&s->further_manual));
}

static bool is_left_open(const survey *s, const setting *one)
{
    bool by_make = one->form == BY_MAKE;
    return setting_used_as(s, one,
                           by_make ? "\\$[({]@[)}]|\\bifndef @\\b"
                                   : "\\$\\{@\\}|\\bNOT (?:DEFINED )?@\\b") &&
           !setting_used_as(s, one,
                            by_make ? "^[\\t\\x20]*(?:export\\s+)?@[\\t\\x20]*[?:+]?=[\\t\\x20]*\\S"
                                    : "\\b(?:set|option)\\s*\\(\\s*@\\s");
}

guesses instructions_for_open_settings(const survey *s)
{
    arena *a = s->a;
    bool by_make = text_equal(s->recipe, "make");
    if (!by_make && !text_equal(s->recipe, "cmake")) {
        return (guesses){0};
    }
    const text_list commands =
        survey_matches(a, all_instructions(s),
                       by_make ? "((?<![\\w./-])(?:export |make |\\w+=\\S+ (?=[^\\n]*make))[^\\n]*)"
                               : "\\bcmake( [^\\n]*)");
    const text_list shown = survey_matches(a, text_list_join(a, &commands, "\n"),
                                           by_make ? "(?<!\\S)" ASSIGNMENT : "\\s-D ?" ASSIGNMENT);
    guesses all = {0};
    text_list names = {0};
    EACH(text, &shown) {
        const setting one = {text_slice(a, *text, strcspn(*text, "=")), "",
                             by_make ? BY_MAKE : BY_CMAKE, false};
        if (!text_list_has(&names, one.name) &&
            !setting_has_word(&one, "arch*|sm?(s)|gencode|compute|cc|cxx|cap*|cuda|nvcc|cmake|"
                                    "debug|prefix|dir|path|home|root") &&
            is_left_open(s, &one)) {
            text_list_add(a, &names, one.name);
            draft_line line =
                setting_line(s, &one, strchr(*text, '=') + 1,
                             "the project's instructions set it, and it has no default");
            line.supplies = true;
            guesses_add(a, &all, line, MOST_SETTINGS);
        }
    }
    return all;
}

/* Only what needs no shell: a plain value, or one below the project's folder. */
static void add_exports(const survey *s, guesses *all, const char *script, const char *text)
{
    arena *a = s->a;
    const text_list lines = survey_matches(a, text, "^export (\\w+=[^\\r\\n]*)");
    EACH(line, &lines) {
        const char *plain = text_replace(a, text_replace(a, *line, "\"", ""), "'", "");
        static const char *const heres[] = {"$PWD", "${PWD}", "$(pwd)", "`pwd`"};
        for (size_t i = 0; i < COUNT_OF(heres); i++) {
            plain = text_replace(a, plain, heres[i], "@");
        }
        if (survey_match(a, plain,
                         "\\A(?!CC=|CXX=|CUDA|\\w*PATH=)\\w+=(?:@|[\\w-])[\\w./=+\\x20-]*\\z")) {
            LIST_ADD(a, all,
                     (draft_line){.kind = LINE_ENV,
                                  .text = text_replace(a, plain, "@", FOLDER_PROJECT),
                                  .reason = text_format(a, "the project's %s sets it", script),
                                  .supplies = true});
        }
    }
}

/* `words` are a script of the project's and its arguments. */
static void add_step(const survey *s, guesses *all, const char *words, bool sourced)
{
    arena *a = s->a;
    const char *script = text_slice(a, words, strcspn(words, " "));
    const char *text = survey_text(a, s->folder, script);
    /* It would install or download, or be the build itself. */
    if (!*text || survey_match(a, script, "test|run|clean|docker|install|build|compile") ||
        survey_match(a, text,
                     "\\b(?:sudo|apt|apt-get|yum|wget|curl|docker|git clone|pip3? install)\\b")) {
        return;
    }
    if (sourced) {
        add_exports(s, all, script, text);
        return;
    }
    guesses_add(a, all,
                (draft_line){.kind = LINE_PREPARE,
                             .text = text_format(
                                 a, "%s %s", text_ends(script, ".py") ? "python3" : "bash", words),
                             .reason = "the project's instructions run it before the build",
                             .supplies = true},
                MOST_SETTINGS + MOST_STEPS);
}

guesses instructions_for_steps(const survey *s)
{
    arena *a = s->a;
    const char *before =
        survey_match(a, buffer_text(&s->manual),
                     "\\A(.*?)^[\\t\\x20$>`]*(?:c?make|meson|pip3? install|python3? "
                     "setup\\.py)(?![\\w:])[^\\n]{0,200}?(?<![a-z]\\.)$");
    const text_list lines = survey_matches(a, before ? before : "",
                                           "^[\\t\\x20$>`]*((?:(?:source|\\.|bash|sh|python3?)"
                                           "\\x20+(?:\\./)?|\\./)\\w[\\w./-]*\\.(?:sh|py|bash|env)"
                                           "(?:\\x20[\\w.=/-]+)*)[\\x20`\\r]*$");
    guesses all = {0};
    for (size_t i = lines.count > MOST_STEPS ? lines.count - MOST_STEPS : 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        add_step(s, &all,
                 survey_match(a, line,
                              "\\A(?:\\S+\\x20+(?=\\S+\\.(?:sh|py|bash|env)\\b))?(?:\\./)?(.*)"),
                 text_starts(line, "source ") || text_starts(line, ". "));
    }
    return all;
}

guesses instructions_for_copy(const survey *s, const char *missed)
{
    arena *a = s->a;
    const text_list sources =
        survey_matches(a, missed ? all_instructions(s) : "",
                       "\\b(?:cp|ln -s)\\x20+(?:\\.\\.?/)*(\\w[\\w./+-]*\\x20+[\\w./+-]+)");
    guesses all = {0};
    EACH(words, &sources) {
        const char *from = text_slice(a, *words, strcspn(*words, " "));
        const char *to = path_name(strrchr(*words, ' ') + 1);
        const char *name = survey_match(a, to, "\\w") ? to : path_name(from);
        if (text_equal(name, path_name(missed)) && *survey_text(a, s->folder, from)) {
            guesses_add(
                a, &all,
                (draft_line){.kind = LINE_PREPARE,
                             .text = text_format(a, "cp %s %s", from, text_quote(a, missed)),
                             .reason = "the project's instructions have the user copy it",
                             .supplies = true},
                MOST_STEPS);
        }
    }
    return all;
}
