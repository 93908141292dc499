#include "init/settings.h"

#include <string.h>

#include "init/setting.h"

#define VERBS                                                                                      \
    "use|with|enable|enabled|build|support|backend|force|target|compile|want|ext|extension?(s)|"   \
    "op?(s)|kernel?(s)|lib|module|on|mode"

#define NO_SWITCHES                                                                                \
    "win32|windows|msvc|apple|unix|os|uname|found|debug|verbose|hip|rocm|"                         \
    "clang|no|disable|skip|without|test*|example*|sample*|bench*"

enum {
    BEST = 4
};

static void add(const survey *s, guesses *all, draft_line line)
{
    guesses_add(s->a, all, line, MOST_GUESSES);
}

/* From 0 to BEST. The first words of a name may be the project's. */
static int switch_rank(const survey *s, const setting *one)
{
    /* The last resort: a part of the project that is CUDA with some way to communicate. */
    if (setting_word_is(one->name, "?(*_)@(use|with|enable|build)_cuda_@(mpi|nccl)")) {
        return setting_is_off(one) && *one->value;
    }
    text_list words = text_split(s->a, one->name, "_-");
    int rank = 0;
    size_t strangers = 0;
    EACH(word, &words) {
        if (setting_word_is(*word, "?(use|with|enable)cuda")) {
            rank = BEST;
        } else if (setting_word_is(*word, "?(use|with)@(gpu|nvcc|cublas|nvidia)")) {
            rank = rank ? rank : BEST - 2;
        } else if (setting_word_is(
                       *word, "debug|test*|static|verbose|has|found|cmake|clang|zluda|hip|rocm|"
                              "sycl|oneapi|opencl|metal|vulkan|"
                              "no|disable|skip|without|aware|mpi|check*|is")) {
            return 0;
        } else if (!setting_word_is(*word, VERBS "|have")) {
            strangers += rank ? BEST : 1;
        }
    }
    /* One that CMake only tests may follow from a choice of back end, which then comes first. */
    int doubt = *one->value || one->form != BY_CMAKE ? 0 : 1 + (rank == BEST);
    /* A bare CUDA is as often a path. */
    bool bare = words.count == 1 && !*one->value && one->form == BY_MAKE &&
                !setting_used_as(s, one, "if\\w+[^\\n]*\\b@\\b");
    bool is_folder =
        one->form == BY_MAKE && rank > 0 && setting_used_as(s, one, "(?-i:-[IL]) ?\\$[({]@[)}]");
    bool takes_text =
        one->form == BY_MESON && rank > 0 &&
        setting_used_as(s, one, "'@'\\s*,\\s*type\\s*:\\s*'(?:string|integer|array)'");
    return !setting_is_off(one) || *one->name == '_' || takes_text || bare || is_folder ||
                   strangers >= BEST
               ? 0
               : rank - (strangers > 1) - doubt;
}

static void add_choices(const survey *s, guesses *all, const char *complaint)
{
    EACH(one, &s->settings) {
        if (one->vendored ||
            !setting_has_word(
                one, "model|backend?(s)|device?(s)|platform|api|accel*|gpu|compute|runtime|"
                     "arch|target|framework|offload|kernel?(s)") ||
            setting_has_word(one, "cuda|flags|code|stream") ||
            setting_word_is(one->value, "cuda|on") ||
            (complaint && !strstr(complaint, one->name))) {
            continue;
        }
        const char *value = setting_used_as(
            s, one,
            "\\b@\\}?'?\\s+(?:PROPERTY\\s+STRINGS[^)]*?|STREQUAL\\s+'?)\\b(cuda|nvidia|nv)\\b");
        /* A macro of the project's may declare it with its choices. */
        value =
            value ? value : setting_used_as(s, one, "\\(\\s*@\\s+'[^\"]*'[^\")]*\\s(cuda)[\\s)]");
        if (!value && setting_word_is(one->value, "off")) {
            continue;
        }
        value = value ? value
                      : setting_used_as(s, one, "\\b@\\b[^\\n]{0,160}?\\b(\\d) ?[-=:] ?CUDA\\b");
        value = value
                    ? value
                    : setting_used_as(
                          s, one, "\\b@\\b[^\\n]{0,120}?(?<![\\w/.$({-])(cuda|nvidia)(?![\\w/.-])");
        const char *reason = "chooses the CUDA back end";
        if (value) {
            add(s, all, setting_line(s, one, value, reason));
        } else if (setting_word_is(one->name, "?(*_)@(model|backend)") &&
                   setting_used_as(s, one, "\\b@\\b") &&
                   !setting_used_as(s, one, "\\b@\\s+PROPERTY\\s+STRINGS[^)$]*\\)")) {
            add(s, all, setting_line(s, one, "cuda", reason));
            add(s, all, setting_line(s, one, "CUDA", reason));
        }
    }
}

guesses settings_for_back_end(const survey *s)
{
    guesses all = {0};
    add_choices(s, &all, NULL);
    return all;
}

guesses settings_for_asked_choice(const survey *s, const char *complaint)
{
    guesses all = {0};
    add_choices(s, &all, complaint);
    text_list words =
        text_split(s->a, text_replace(s->a, complaint, "-D", " "), " \t:;,.!=/\"'`()");
    EACH(word, &words) {
        long known = strchr(*word, '_') ? map_find(s->names, *word) : -1;
        const setting *one = known >= 0 ? &s->settings.items[known] : NULL;
        if (one && *one->value && setting_is_off(one) &&
            !setting_has_word(one, "hip|rocm|sycl|opencl|metal|libraries|dir?(s)|path?(s)")) {
            add(s, &all,
                setting_line(s, one, setting_switched(s, one, true), "the project asks for it"));
        }
    }
    return all;
}

/* What the project's instructions set, where the name or the value says CUDA. */
static void add_documented(const survey *s, guesses *all)
{
    arena *a = s->a;
    text_list shown =
        survey_matches(a, buffer_text(&s->manual),
                       "(?:\\s(?-i:-D)\\x20?|[\\s`])(\\w*(?:cuda|gpu)\\w*(?::BOOL)?=(?:on|1|yes|"
                       "true)|\\w+(?::STRING)?=(?:cuda|nvidia|nv|nvcc))(?![\\w./-])");
    EACH(text, &shown) {
        /* A setup.py may read its variables from a table. */
        const setting listed = {text_slice(a, *text, strcspn(*text, ":=")), "", BY_VARIABLE, false};
        long known = map_find(s->names, listed.name);
        const setting *one =
            known >= 0 ? &s->settings.items[known]
            : survey_builds_wheel(s) && strstr(survey_file(s, "setup.py"), listed.name) ? &listed
                                                                                        : NULL;
        const char *value = strchr(*text, '=') + 1;
        if (one && !setting_is_on(one) && !setting_word_is(one->value, value) &&
            all->count < MOST_GUESSES / 2 &&
            (setting_word_is(value, "cuda|nvidia|nv|nvcc") || switch_rank(s, one) > 0)) {
            add(s, all,
                setting_line(s, one, value, "the project's instructions turn CUDA on with it"));
        }
    }
}

/* Whatever its name: a setting on which a block of the build files depends that has CUDA in it. */
static void add_conditions(const survey *s, guesses *all)
{
    static const char *const blocks[] = {"\\bif\\s*\\(\\s*(?:\\$\\{)?(\\w+)\\}?\\s*\\)(?:(?!\\b(?:"
                                         "end|else)?if\\s*\\(|\\belse\\s*\\().){0,600}?"
                                         "(?:(?:enable_language|project)\\s*\\([^)]*\\bCUDA\\b|"
                                         "find_package\\s*\\(\\s*CUDA|\\.cu\\b)",
                                         "^[\\t\\x20]*if(?:def\\s+|eq\\s*\\(\\s*\\$[({])(\\w+)(?:(?"
                                         "!^[\\t\\x20]*(?:endif|else|if)).){0,600}?"
                                         "(?:\\bnvcc\\b|\\.cu\\b)"};
    text_list names =
        survey_matches(s->a, buffer_text(&s->scripts), blocks[text_equal(s->recipe, "make")]);
    EACH(name, &names) {
        long known = map_find(s->names, *name);
        const setting *one = known >= 0 ? &s->settings.items[known] : NULL;
        if (one && setting_is_off(one) && !setting_has_word(one, NO_SWITCHES)) {
            add(s, all,
                setting_line(s, one, setting_switched(s, one, true),
                             "the CUDA code depends on it"));
        }
    }
}

/* The same for one value of a choice. */
static void add_values_that_guard(const survey *s, guesses *all)
{
    const text_list tests =
        survey_matches(s->a, buffer_text(&s->scripts),
                       "if\\s*\\(\\s*'?(?:\\$\\{)?(\\w+\\}?'?\\s+STREQUAL\\s+'?\\w+)'?\\s*\\)"
                       "(?:(?!\\b(?:end|else)?if\\s*\\(|\\belse\\s*\\().){0,600}?\\.cu\\b");
    EACH(test, &tests) {
        const text_list words = text_split(s->a, *test, " \t\r\n}\"");
        long known = map_find(s->names, words.items[0]);
        const setting *one = known >= 0 ? &s->settings.items[known] : NULL;
        const char *value = words.items[words.count - 1];
        if (one && *one->value && !text_equal(one->value, value) && !one->vendored &&
            !setting_word_is(value, NO_SWITCHES "|amd")) {
            add(s, all, setting_line(s, one, value, "the CUDA code depends on it"));
        }
    }
}

/* The same for a variable that a setup.py reads, as a rule into one of its own. */
static void add_variables_that_guard(const survey *s, guesses *all)
{
    EACH(one, &s->settings) {
        if (one->form != BY_VARIABLE || !setting_is_off(one) ||
            setting_has_word(one, NO_SWITCHES) || text_equal(one->name, "FORCE_CUDA")) {
            continue;
        }
        const char *own = setting_used_as(s, one, "^\\s*(\\w+) ?=[^\\n]*'@'");
        const char *test = text_format(s->a, "if (?!not )[^\\n]*\\b(?:@|%s)\\b", own ? own : "@");
        const char *block = text_format(s->a,
                                        "^(\\x20*)%s[^\\n]*:(?:(?!\\n(?!\\1[\\x20\\t])[\\x20\\t]*"
                                        "\\S).)*?(?:CUDAExtension|\\.cu\\b)",
                                        test);
        const char *compared =
            setting_used_as(s, one, text_format(s->a, "%s ?== ?'(1|true|on|yes)'", test));
        /* Without a default, one that is compared with nothing may be a path or a list. */
        if ((*one->value || compared) && setting_used_as(s, one, block)) {
            add(s, all,
                setting_line(s, one, compared ? compared : setting_switched(s, one, true),
                             "the CUDA code depends on it"));
        }
    }
}

guesses settings_for_cuda(const survey *s, bool sure)
{
    guesses all = {0};
    if (!sure) {
        add_documented(s, &all);
    }
    for (int rank = BEST; rank > (sure ? BEST - 1 : 0); rank--) {
        EACH(one, &s->settings) {
            /* cusweep sets it. */
            if (switch_rank(s, one) == rank &&
                !(one->form == BY_VARIABLE && text_equal(one->name, "FORCE_CUDA"))) {
                bool is_path = one->form == BY_CONFIGURE && text_starts(one->name, "with-");
                add(s, &all,
                    setting_line(s, one,
                                 is_path ? "/usr/local/cuda" : setting_switched(s, one, true),
                                 "turns the CUDA code on"));
            }
            if (rank == BEST - 1 && setting_is_on(one) &&
                setting_word_is(one->name,
                                "*cpu?(_)only|*@(no|disable|skip|without)_@(cuda|gpu)*")) {
                add(s, &all,
                    setting_line(s, one, setting_switched(s, one, false),
                                 "turns the CUDA code on"));
            }
        }
        if (rank == BEST - 1) {
            add_choices(s, &all, NULL);
            add_values_that_guard(s, &all);
            add_conditions(s, &all);
            add_variables_that_guard(s, &all);
        }
    }
    return all;
}

guesses settings_likeliest_for_cuda(const survey *s)
{
    guesses all = {0};
    bool is_set = settings_for_cuda(s, true).count > 0;
    EACH(one, &s->settings) {
        if (!is_set && all.count == 0 && *one->value && !one->vendored &&
            switch_rank(s, one) == BEST - 1) {
            add(s, &all,
                setting_line(s, one, setting_switched(s, one, true),
                             "turns the CUDA code on, by its name"));
        }
    }
    return all;
}

guesses settings_for_programs(const survey *s)
{
    guesses all = {0};
    EACH(one, &s->settings) {
        if (!one->vendored && (*one->value || setting_has_word(one, "with|build|enable")) &&
            setting_is_off(one) &&
            setting_word_is(one->name,
                            "*@(test?(s|ing)|example?(s)|sample?(s)|bench?(mark)?(s))")) {
            add(s, &all,
                setting_line(s, one, setting_switched(s, one, true),
                             "the CUDA code that the project compiles is in these"));
        }
    }
    return all;
}

guesses settings_for_source_build(const survey *s)
{
    guesses all = {0};
    EACH(one, &s->settings) {
        if (one->form == BY_VARIABLE && setting_is_off(one) &&
            setting_word_is(one->name,
                            "*@(force_build|force_source*|from_source|@(no|skip|disable)_@("
                            "download|prebuilt|precompiled|wheel)*)")) {
            add(s, &all,
                setting_line(s, one, setting_switched(s, one, true),
                             "builds the code, where setup.py would download a wheel"));
        } else if (one->form == BY_VARIABLE && setting_is_on(one) &&
                   setting_word_is(one->name, "*use_@(prebuilt|precompiled)*")) {
            add(s, &all,
                setting_line(s, one, setting_switched(s, one, false),
                             "builds the code, where setup.py would download a wheel"));
        }
    }
    return all;
}

guesses settings_for_tools(const survey *s, const char *complaint)
{
    static const struct {
        const char *names, *values, *ours;
    } tools[] = {
        {"*", "*nvcc", "nvcc"},
        {"*@(cuda|nvcc)_compiler|nvcc", "", "nvcc"},
        {"*cuda*@(path|home|root|dir|prefix|top)|cuda", "|/*|~/*|\\$[({]HOME*", "/usr/local/cuda"},
        {"*", "?(*([! ])/)@(g++|clang++|icpc)?(-+([0-9.]))", "g++"},
        {"*", "?(*([! ])/)@(gcc|clang|icc)?(-+([0-9.]))", "gcc"},
        {"*", "/*/mpi@(cxx|c++|icpc)", "mpicxx"},
        {"*", "/*/mpi?(i)cc", "mpicc"},
    };
    guesses all = {0};
    const setting compiler = {"CMAKE_CUDA_COMPILER", "", BY_CMAKE, false};
    if (text_equal(s->recipe, "cmake") && strstr(complaint, compiler.name)) {
        add(s, &all, setting_line(s, &compiler, "nvcc", "the project wants to be told"));
    }
    const setting type = {"CMAKE_BUILD_TYPE", "", BY_CMAKE, false};
    if (text_equal(s->recipe, "cmake") && survey_match(s->a, complaint, "build[ _]type")) {
        add(s, &all, setting_line(s, &type, "Release", "the project wants to be told"));
    }
    if (text_equal(s->recipe, "cmake") &&
        survey_match(s->a, complaint, "\\A(?=.*generator).*ninja")) {
        add(s, &all,
            (draft_line){.kind = LINE_ARG, .text = "-GNinja", .reason = "the project wants it"});
    }
    const setting prefix = {"CMAKE_INSTALL_PREFIX", "", BY_CMAKE, false};
    if (text_equal(s->recipe, "cmake") &&
        survey_match(s->a, complaint, "install(?:ation)?[ _]prefix")) {
        add(s, &all,
            setting_line(s, &prefix, "installed",
                         "the project wants to be told; nothing is installed"));
    }
    EACH(one, &s->settings) {
        for (size_t i = 0; i < COUNT_OF(tools); i++) {
            bool matters = *one->value ? !text_equal(one->value, tools[i].ours) &&
                                             (!strchr(one->value, '$') ||
                                              setting_word_is(one->value, "\\$[({]HOME[)}]*")) &&
                                             !text_starts(one->value, "/usr/local/cuda/")
                                       : strstr(complaint, one->name) != NULL;
            if (matters && setting_word_is(one->name, tools[i].names) &&
                setting_word_is(one->value, tools[i].values)) {
                LIST_ADD(s->a, &all,
                         setting_line(s, one, tools[i].ours,
                                      *one->value ? text_format(s->a, "the cell's, in place of %s",
                                                                one->value)
                                                  : "the project wants to be told"));
                break;
            }
        }
    }
    return all;
}

guesses settings_for_python(const survey *s, const char *complaint)
{
    static const setting named = {"PYTHON_EXECUTABLE:STRING", "", BY_CMAKE, false};
    guesses all = {0};
    if (text_equal(s->recipe, "cmake") && text_starts(complaint, "pyenv: python")) {
        add(s, &all,
            setting_line(s, &named, "python3",
                         "CMake would take pyenv's stand-in for a Python that is not active"));
    }
    return all;
}
