#include "init/without.h"

#include <string.h>

#include "init/setting.h"

#define OTHER_VENDORS "hip|rocm|amd|sycl|oneapi|opencl|vulkan|metal"

guesses settings_against_other_vendors(const survey *s, const char *complaint)
{
    guesses all = {0};
    bool named = survey_match(s->a, complaint, "(?<![a-z])(?:hipcc|" OTHER_VENDORS ")(?![a-z0-9])");
    EACH(one, &s->settings) {
        if (named && setting_is_on(one) && setting_has_word(one, OTHER_VENDORS) &&
            !setting_has_word(one, "no|disable|skip|without|cuda|nvidia")) {
            LIST_ADD(s->a, &all,
                     setting_line(s, one, setting_switched(s, one, false),
                                  "another vendor's back end is on by default"));
        }
    }
    return all;
}

guesses settings_against_linters(const survey *s, const char *complaint)
{
    guesses all = {0};
    bool named = survey_match(s->a, complaint,
                              "clang-(?:tidy|diagnostic)|cppcheck|cpplint|include-what-you-use");
    EACH(one, &s->settings) {
        if (named && one->form == BY_CMAKE && (!*one->value || !setting_is_off(one)) &&
            setting_has_word(one, "tidy|cppcheck|?(cpp)lint|iwyu") &&
            !setting_has_word(one, "no|disable|skip")) {
            draft_line line =
                setting_line(s, one, "OFF", "a linter says nothing about the cell's compilers");
            line.supplies = true;
            LIST_ADD(s->a, &all, line);
        }
    }
    return all;
}

guesses settings_for_doing_without(const survey *s, const char *subject, const char *reason)
{
    guesses all = {0};
    EACH(one, &s->settings) {
        bool fits = subject
                        ? strcasestr(one->name, subject) != NULL
                        : setting_has_word(one, "test?(s|ing)|unittest?(s)|example?(s)|sample?(s)|"
                                                "bench?(mark)?(s)|doc?(s)|demo?(s)");
        if (fits && setting_is_on(one) &&
            !setting_has_word(one, "no|disable|skip|without|download|fetch")) {
            LIST_ADD(s->a, &all, setting_line(s, one, setting_switched(s, one, false), reason));
        }
    }
    return all;
}

guesses settings_for_doing_without_named(const survey *s, const char *complaint)
{
    text_list words = text_split(s->a, complaint, " \t:;,.!\"'`()");
    guesses all = {0};
    EACH(one, &s->settings) {
        const char *subject = survey_match(s->a, one->name,
                                           "(?|(?:use|with|enable|build)_([a-z0-9]{3,}?)(?:lib)?|(["
                                           "a-z0-9]{3,})_(?:enabled?|support))\\z");
        bool named = false;
        EACH(word, &words) {
            named |= subject &&
                     setting_word_is(*word, text_format(s->a, "%s?(lib|runtime|[0-9])", subject));
        }
        if (named && setting_is_on(one) &&
            !setting_word_is(subject, "cuda|gpu|nvcc|lib?(s|rary)|all")) {
            guesses_add(s->a, &all,
                        setting_line(s, one, setting_switched(s, one, false),
                                     text_format(s->a, "with it: %.100s", complaint)),
                        MOST_GUESSES);
        }
    }
    return all;
}

guesses settings_for_doing_without_target(const survey *s, const char *complaint)
{
    const char *target = survey_match(s->a, complaint, "The dependency target '([\\w-]+)'");
    guesses all =
        target ? settings_for_doing_without(
                     s, text_starts(target, "py") ? "python" : target,
                     text_format(s->a, "the project has left %s out, and then misses it", target))
               : (guesses){0};
    EACH(line, &all) {
        line->supplies = true;
    }
    return all;
}

guesses settings_that_complaint_offers(const survey *s, const char *complaint)
{
    const char *name =
        survey_match(s->a, complaint, "(?:(?-i:-D)|\\s)(\\w+)=(?:off|0|no|false)\\b");
    long known = name ? map_find(s->names, name) : -1;
    const setting *one = known >= 0 ? &s->settings.items[known] : NULL;
    guesses all = {0};
    if (one && setting_is_on(one) && !setting_has_word(one, "cu*|gpu|nv*|nccl")) {
        draft_line line = setting_line(s, one, setting_switched(s, one, false),
                                       text_format(s->a, "with it: %.100s", complaint));
        line.supplies = true;
        guesses_add(s->a, &all, line, MOST_GUESSES);
    }
    return all;
}

guesses settings_for_other_choice(const survey *s, const char *complaint, const char *reason)
{
    arena *a = s->a;
    guesses all = {0};
    EACH(one, &s->settings) {
        if (!setting_word_is(one->value, "[a-z][a-z]+([a-z0-9_])") || setting_is_on(one) ||
            setting_is_off(one) || setting_word_is(one->value, "cuda|gpu|nvidia|nvcc") ||
            !survey_match(a, complaint, text_format(a, "(?:find|found)\\W+%s\\b", one->value))) {
            continue;
        }
        const text_list others = survey_matches(
            a, buffer_text(&s->scripts),
            text_format(a, "\\b(?-i:%s)[)}]?'?(?:\\s+STREQUAL\\s+|, ?)'?(\\w+)", one->name));
        text_list taken = {0};
        text_list_add(a, &taken, text_lower(a, one->value));
        EACH(other, &others) {
            if (!text_list_has(&taken, text_lower(a, *other))) {
                text_list_add(a, &taken, text_lower(a, *other));
                draft_line line = setting_line(s, one, *other, reason);
                line.supplies = true;
                guesses_add(s->a, &all, line, MOST_GUESSES);
            }
        }
    }
    return all;
}

guesses settings_for_not_seeking_gpu(const survey *s)
{
    guesses all = {0};
    EACH(one, &s->settings) {
        if (setting_is_on(one) && setting_has_word(one, "check|?(auto)detect|probe|query") &&
            setting_has_word(one, "gpu?(s)|device?(s)|card?(s)") &&
            !setting_has_word(one, "no|skip|disable|error?(s)")) {
            guesses_add(
                s->a, &all,
                setting_line(s, one, setting_switched(s, one, false), "a build sees no GPU"),
                MOST_GUESSES);
        }
    }
    return all;
}

guesses settings_for_shared_library(const survey *s, const char *package)
{
    guesses all = {0};
    EACH(one, &s->settings) {
        bool on = setting_has_word(one, "shared|dynamic") && setting_is_off(one);
        if (strcasestr(one->name, package) &&
            (on || (setting_has_word(one, "static") && setting_is_on(one)))) {
            draft_line line = setting_line(s, one, setting_switched(s, one, on),
                                           "that package has no static library");
            line.supplies = true;
            guesses_add(s->a, &all, line, MOST_GUESSES);
        }
    }
    return all;
}

static bool is_downloaded(const survey *s, const char *subject)
{
    return setting_word_is(subject, "dep?(s|endencies)|all|lib?(s)") ||
           survey_match(s->a, buffer_text(&s->scripts),
                        text_format(s->a,
                                    "(?:FetchContent_Declare|ExternalProject_Add|CPMAddPackage)\\s*"
                                    "\\([^)]{0,200}?%s",
                                    subject));
}

guesses settings_against_downloads(const survey *s)
{
    guesses all = {0};
    EACH(one, &s->settings) {
        bool on = setting_is_off(one);
        const char *subject =
            survey_match(s->a, one->name,
                         on ? "(?:\\A|_)(?:system|external|installed)_([a-z0-9]{3,})\\z"
                            : "(?:\\A|_)(?:fetch|(?:auto_?)?download)_([a-z0-9]{3,})\\z");
        if (subject && *one->value && !one->vendored && (on || setting_is_on(one)) &&
            is_downloaded(s, subject)) {
            LIST_ADD(s->a, &all,
                     setting_line(s, one, setting_switched(s, one, on),
                                  "takes a package, where it would download one"));
        }
    }
    return all;
}
