#include "init/running.h"

#define LAUNCHERS "nvprof|nsys|ncu|compute-sanitizer|cuda-memcheck|mpirun|mpiexec|valgrind|time"
/* The start of a recipe's line, as both sed and PCRE read it. */
#define RUNS "^\\t@?((" LAUNCHERS ") [^;&|]*)?\\./[^ .]*(\\.(out|exe|x|bin))?( |\\r?$)"

guesses running_without_listing(const survey *s, const char *complaint)
{
    static const char *const frameworks[][2] = {{"GoogleTestAddTests", "GTEST"},
                                                {"CatchAddTests", "CATCH"}};
    guesses all = {0};
    for (size_t i = 0; text_equal(s->recipe, "cmake") && i < COUNT_OF(frameworks); i++) {
        if (survey_match(s->a, complaint, frameworks[i][0])) {
            LIST_ADD(
                s->a, &all,
                (draft_line){
                    .kind = LINE_ARG,
                    .text = text_format(s->a, "-DCMAKE_%s_DISCOVER_TESTS_DISCOVERY_MODE=PRE_TEST",
                                        frameworks[i][1]),
                    .reason = "the build would run its tests to list them, and sees no GPU",
                    .supplies = true});
        }
    }
    return all;
}

guesses running_in_vain(const survey *s, const char *complaint)
{
    static const char *const prefixes[][2] = {
        {"-", "the Makefile runs what it has built, which may fail where a build sees no GPU"},
        {"true ", "the Makefile runs what it has built, and a build sees no GPU"}};
    arena *a = s->a;
    bool fits =
        text_equal(s->recipe, "make") &&
        survey_match(a, complaint, "\\*\\*\\* |gpu|cuda|driver|device|\\b(?:" LAUNCHERS "): ") &&
        survey_match(a, buffer_text(&s->scripts), RUNS);
    guesses all = {0};
    for (size_t i = 0; fits && i < COUNT_OF(prefixes); i++) {
        LIST_ADD(a, &all,
                 (draft_line){.kind = LINE_PREPARE,
                              .text = text_format(a,
                                                  "find . -type f -iname '*makefile' -exec sed -i "
                                                  "-E '\\,%s,s/^\\t@?/\\t%s/' {} +",
                                                  RUNS, prefixes[i][0]),
                              .reason = prefixes[i][1]});
    }
    return all;
}
