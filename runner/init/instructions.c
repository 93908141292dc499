#include "init/instructions.h"

#include <string.h>

#include "init/setting.h"

/* A path is one of another machine, and a target is the cell's to choose. */
#define ASSIGNMENT "((?-i)[A-Za-z_]\\w*=[\\w.+-]+)(?![^\\s`;])"

enum {
    MOST_SETTINGS = 6
};

static bool is_left_open(const survey *s, const setting *one)
{
    bool by_make = one->form == BY_MAKE;
    return setting_used_as(s, one,
                           by_make ? "\\$[({]@[)}]" : "\\$\\{@\\}|\\bNOT (?:DEFINED )?@\\b") &&
           !setting_used_as(s, one,
                            by_make ? "^[\\t\\x20]*(?:export\\s+)?@[\\t\\x20]*[?:+]?=[\\t\\x20]*\\S"
                                    : "\\b(?:set|option)\\s*\\(\\s*@\\s");
}

guesses instructions_for_open_settings(const survey *s)
{
    arena *a = s->a;
    bool by_make = text_equal(s->recipe, "make");
    const text_list commands =
        survey_matches(a, buffer_text(&s->manual),
                       by_make ? "((?<![\\w./-])(?:export |make |\\w+=\\S+ (?=[^\\n]*make))[^\\n]*)"
                               : "\\bcmake( [^\\n]*)");
    const text_list shown = survey_matches(a, text_list_join(a, &commands, "\n"),
                                           by_make ? "(?<!\\S)" ASSIGNMENT : "\\s-D ?" ASSIGNMENT);
    guesses all = {0};
    text_list names = {0};
    EACH(text, &shown) {
        const setting one = {text_slice(a, *text, strcspn(*text, "=")), "",
                             by_make ? BY_MAKE : BY_CMAKE, false};
        if ((by_make || text_equal(s->recipe, "cmake")) && !text_list_has(&names, one.name) &&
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
