#include "init/targets.h"

#include <string.h>

#include "init/setting.h"

/* The spellings to try, by the default and by what the build files put before the setting. */
static text_list spellings_of(const survey *s, const setting *one)
{
    static const struct {
        const char *value, *use, *spelling;
    } signs[] = {
        {"^(?:-(?:gencode|-generate-code|arch|code|-gpu-\\w+)[=\\s]\\S+\\s*|\\\\|\\$\\(\\w*(?:"
         "GENCODE|SM|PTX)\\w*\\)\\s*)+$",
         NULL, ".flags"},
        {"^sm_\\d+$", NULL, ""},
        {"^\\d+\\.\\d[\\d.;,\\s+PTX]*$", NULL, ".dotted"},
        {"^\\d\\d[\\d;,\\saf]*$", "(?:sm_|compute_)(?:\\$[({]|\\{|'\\s*\\+\\s*)@\\b", ".number"},
        {"\\d-(?:real|virtual)", NULL, ".cmake"},
        {NULL, "arch(?:itecture)?[=\\s]\\$[({]@\\b", ""},
    };
    text_list found = {0};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if ((signs[i].value && survey_match(s->a, one->value, signs[i].value)) ||
            (signs[i].use && setting_used_as(s, one, signs[i].use))) {
            text_list_add_once(s->a, &found, signs[i].spelling);
        }
    }
    /* That default may only be what it has taken over from CUDAARCHS. */
    if (text_list_has(&found, ".cmake")) {
        text_list_add_once(s->a, &found, ".number");
        text_list_add_once(s->a, &found, ".dotted");
    }
    /* What looks like `-arch=$(NAME)` may be a message about a list of numbers. */
    if (!*one->value && text_list_has(&found, "")) {
        text_list_add_once(s->a, &found, ".number");
        text_list_add_once(s->a, &found, ".dotted");
    }
    return found;
}

static guesses settings_by_signs(const survey *s, int least_shown)
{
    guesses all = {0};
    for (int shown = 1; shown >= least_shown; shown--) {
        EACH(one, &s->settings) {
            bool of_gpu =
                setting_has_word(one, "cuda*|gpu*|nv*|sm?(s)|gencode?(s)|compute|capabilit*|ccap");
            bool named = setting_has_word(
                one, "?(cuda|gpu|nv|nvcc|sm)arch?(s|itecture|itectures)|gencode?(s)|compute|"
                     "capabilit*|cap|ccap|cc|sm?(s)|target?(s)");
            bool local = one->form == BY_CMAKE && !*one->value &&
                         text_equal(one->name, text_lower(s->a, one->name));
            if (!named || local ||
                setting_has_word(one, "hip|rocm|amd*|clang|cpu|host|os|min|max|ptx|mtl|sycl|cmake|"
                                      "torch|path?(s)|dir?(s)|root|lib?(s)|include?(s)") ||
                setting_word_is(one->value, "on|off|true|false|*gcc*") ||
                strpbrk(one->name + strcspn(one->name, "0123456789"), "0123456789")) {
                continue;
            }
            text_list spellings = spellings_of(s, one);
            if ((spellings.count > 0) != shown) {
                continue;
            }
            if (!shown && of_gpu && !one->vendored &&
                setting_word_is(one->value, "|all*|auto|native|common|detect*|\\$*")) {
                text_list_add_all(s->a, &spellings,
                                  setting_has_word(one, "gencode*") ? ".flags" : ".number",
                                  ".dotted", "", NULL);
            }
            EACH(spelling, &spellings) {
                draft_line line =
                    setting_line(s, one, text_format(s->a, "${matrix.gencode%s}", *spelling),
                                 "the project's own setting for its targets");
                line.sets_target = true;
                guesses_add(s->a, &all, line, MOST_GUESSES);
            }
        }
    }
    return all;
}

guesses targets_settings(const survey *s)
{
    return settings_by_signs(s, 0);
}

guesses targets_shown_settings(const survey *s)
{
    return settings_by_signs(s, 1);
}

const char *targets_option_for_each_gpu(const survey *s, const char *file)
{
    buffer cases = {0};
    text_list numbers = {0};
    EACH(one, &s->settings) {
        const char *number = survey_match(
            s->a, one->name, "(?:arch|sm|cuda|gpu|compute)\\w*?(?<![\\dX])([5-9]\\d|1[0-2]\\d)$");
        if (number && one->form == BY_CMAKE && setting_word_is(one->value, "on|off|true|false") &&
            !setting_has_word(one, "amd*|vega*|navi*|gfx*|arm*|intel|x86|riscv*") &&
            !text_list_has(&numbers, number)) {
            text_list_add(s->a, &numbers, number);
            buffer_print(s->a, &cases, "%s) option=%s ;;\n", number, one->name);
        }
    }
    return numbers.count < 3 ? NULL
                             : text_format(s->a,
                                           "case \"${matrix.gencode.number}\" in\n%s*) "
                                           "option=NO_OPTION_FOR_THIS_GPU ;;\nesac\n"
                                           "echo \"set($option ON CACHE BOOL \\\"\\\")\" >%s",
                                           cases.data, file);
}

guesses targets_asked_for(const survey *s, const char *complaint)
{
    const char *name = survey_match(
        s->a, complaint, "(?:specify|set|define|provide) (?:-D)?((?-i)[A-Z_]*ARCH[A-Z_]*)\\b");
    const char *quoted =
        survey_match(s->a, complaint, "\\b((?-i)[A-Z_]*(?:ARCH|GPU_TARGET|GENCODE)[A-Z_]*)=");
    name = !name && quoted && map_find(s->names, quoted) >= 0 ? quoted : name;
    bool wants_names = survey_match(s->a, complaint, "\\bsm_(?:XX|\\d\\d)");
    long known = name ? map_find(s->names, name) : -1;
    const setting undeclared = {name, "", text_equal(s->recipe, "make") ? BY_MAKE : BY_CMAKE,
                                false};
    guesses all = {0};
    static const char *const spellings[] = {"${matrix.gencode.number}", "${matrix.gencode}"};
    for (size_t i = 0; name && i < COUNT_OF(spellings); i++) {
        draft_line line =
            setting_line(s, known >= 0 ? &s->settings.items[known] : &undeclared,
                         spellings[wants_names ? 1 - i : i], "the project asks for its target");
        line.sets_target = true;
        guesses_add(s->a, &all, line, MOST_GUESSES);
    }
    return all;
}
