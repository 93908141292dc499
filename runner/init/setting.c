#include "init/setting.h"

#include <fnmatch.h>

bool setting_word_is(const char *word, const char *choices)
{
    SCOPED_ARENA(a);
    return fnmatch(text_format(a, "@(%s)", choices), word, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool setting_has_word(const setting *one, const char *choices)
{
    SCOPED_ARENA(a);
    text_list words = text_split(a, one->name, "_-");
    EACH(word, &words) {
        if (setting_word_is(*word, choices)) {
            return true;
        }
    }
    return false;
}

const char *setting_used_as(const survey *s, const setting *one, const char *expression)
{
    return survey_match(
        s->a, buffer_text(&s->scripts),
        text_replace(s->a, expression, "@", text_format(s->a, "(?-i:%s)", one->name)));
}

bool setting_is_on(const setting *one)
{
    return setting_word_is(one->value, "1|on|yes|true|y|enabled");
}

bool setting_is_off(const setting *one)
{
    return setting_word_is(one->value, "|0|off|no|false|n|none|disabled|auto");
}

/* scikit-build reads the usual one, and so do most of the setup.py files that start CMake. */
static const char *variable_for_cmake(const survey *s)
{
    const char *own =
        survey_match(s->a, survey_file(s, "setup.py"),
                     "(?-i)\\A(?!.*'CMAKE_ARGS').*?(?:environ|getenv)\\W+(?:get\\W+)?(\\w*CMAKE_(?:"
                     "CONFIGURE_|EXTRA_)?(?:ARGS|OPTIONS|OPTS|FLAGS))'");
    return own ? own : "CMAKE_ARGS";
}

draft_line setting_line(const survey *s, const setting *one, const char *value, const char *reason)
{
    arena *a = s->a;
    draft_line line = {
        .kind = LINE_ARG, .text = text_format(a, "%s=%s", one->name, value), .reason = reason};
    if (one->form == BY_CMAKE && !text_equal(s->recipe, "cmake")) {
        line.kind = LINE_ENV;
        line.text = text_format(a, "%s=-D%s", variable_for_cmake(s), line.text);
    } else if (one->form == BY_CMAKE || one->form == BY_MESON) {
        line.text = text_format(a, "-D%s", line.text);
    } else if (one->form == BY_CONFIGURE) {
        line.text = text_format(a, "--%s", *value ? line.text : one->name);
    } else if (one->form == BY_VARIABLE) {
        line.kind = LINE_ENV;
    }
    return line;
}

const char *setting_switched(const survey *s, const setting *one, bool on)
{
    static const char *const words[][2] = {
        {"0", "1"},        {"OFF", "ON"},           {"off", "on"},
        {"no", "yes"},     {"NO", "YES"},           {"n", "y"},
        {"N", "Y"},        {"false", "true"},       {"FALSE", "TRUE"},
        {"False", "True"}, {"disabled", "enabled"}, {"auto", "enabled"}};
    if (one->form == BY_CMAKE || one->form == BY_CONFIGURE) {
        return one->form == BY_CMAKE ? words[1][on] : on ? "" : "no";
    }
    const char *compared =
        setting_used_as(s, one, "@[)}'][^\\n]{0,40}?(?:==|,(?!\\s*'\\w*'\\)))\\s*'?(\\w+)");
    const char *const known[] = {compared, one->value};
    for (size_t k = 0; k < COUNT_OF(known); k++) {
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            if (text_equal(known[k], words[i][0]) || text_equal(known[k], words[i][1])) {
                return words[i][on];
            }
        }
    }
    return one->form == BY_MESON ? (on ? "enabled" : "disabled") : words[0][on];
}
