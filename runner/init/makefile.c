#include "init/makefile.h"

#include <string.h>

#include "base/file.h"
#include "init/own_files.h"
#include "recipe/recipe.h"

#define CUDA_GOAL                                                                                  \
    "^(cuda|gpu|nvidia|(?:all|lib|python|build|linux)[_-](?:cuda|gpu))[\\t\\x20]*:(?!=)"

enum {
    MOST_GOALS = 3,
    MOST_MACHINES = 3
};

static const char *top_makefile(const survey *s)
{
    static const char *const names[] = {"Makefile", "makefile", "GNUmakefile"};
    const char *text = "";
    for (size_t i = 0; !*text && text_equal(s->recipe, "make") && i < COUNT_OF(names); i++) {
        text = survey_file(s, names[i]);
    }
    return text;
}

static void add_goal(const survey *s, guesses *all, const char *goal, const char *reason)
{
    guesses_add(s->a, all, (draft_line){.kind = LINE_ARG, .text = goal, .reason = reason},
                MOST_GOALS);
}

guesses makefile_documented_goals(const survey *s)
{
    arena *a = s->a;
    text_list named = survey_matches(
        a, buffer_text(&s->manual),
        "(?<![\\w./-])make(?:\\x20+(?:-j\\x20?\\d*|\\w+=\\S+))*\\x20+"
        "(?!\\w*(?:clean|install|test|check|doc|help|cpu|format|lint|debug|win|mac|mingw)|"
        "run(?!\\w*(?:cuda|gpu)))(\\w[\\w.-]*)(?![\\w=./-])");
    const char *text = top_makefile(s);
    guesses all = {0};
    for (int says_cuda = 1; says_cuda >= 0; says_cuda--) {
        EACH(goal, &named) {
            if ((survey_match(a, *goal, "cuda|gpu|nvidia") != NULL) == says_cuda &&
                survey_match(a, text, text_format(a, "^(?-i)\\Q%s\\E[\\t\\x20]*:(?!=)", *goal))) {
                add_goal(s, &all, *goal, "the project's instructions name this goal");
            }
        }
    }
    return all;
}

guesses makefile_goals(const survey *s)
{
    static const char *const rules[] = {
        CUDA_GOAL,
        /* The newest GPU that every toolkit of the file knows. */
        "^(ampere|sm_?80)[\\t\\x20]*:(?!=)", "^(turing|volta|sm_?7[05])[\\t\\x20]*:(?!=)",
        "^(?!clean|install|run|test|check)(\\w[\\w.-]*)(?<!\\.o)[\\t\\x20]*:(?!=)(?:[^\\n]*\\."
        "cu\\b|[^\\n]*(?:\\n\\t[^\\n]*)*?\\n\\t[^\\n]*\\bnvcc\\b)",
        /* @ is the folders that have CUDA sources. */
        "^(?!clean|install|run|test|check)(\\w[\\w.-]*)[\\t\\x20]*:(?!=)[^\\n]*(?:\\n\\t[^\\n]*)*?"
        "\\n\\t[^\\n]*(?:\\bcd|-C) ?(?:\\./)?(?:@)(?![\\w.-])",
        "^(linux|unix)[\\t\\x20]*:(?!=)"};
    const char *text = top_makefile(s);
    text_list folders = {0};
    text_list_add(s->a, &folders, "(?!)");
    EACH(path, &s->loose_sources) {
        const char *top = survey_match(s->a, *path, "\\A([\\w-]+)/");
        if (top) {
            text_list_add_once(s->a, &folders, top);
        }
    }
    guesses all = makefile_documented_goals(s);
    for (size_t i = 0;
         text_equal(s->recipe, "make") && all.count < MOST_GOALS && i < COUNT_OF(rules); i++) {
        const char *goal = survey_match(
            s->a, text, text_replace(s->a, rules[i], "@", text_list_join(s->a, &folders, "|")));
        if (goal) {
            add_goal(s, &all, goal, "this goal builds CUDA code, and the first does not");
        }
    }
    return all;
}

static text_list needs_of_first_goal(const survey *s)
{
    const char *needs =
        survey_match(s->a, top_makefile(s), "^\\w[\\w.-]*[\\t\\x20]*:(?!=)([^\\n]*)");
    return text_split(s->a, needs ? needs : "", " \t\r");
}

guesses makefile_separate_cuda_goal(const survey *s)
{
    const char *goal = survey_match(s->a, top_makefile(s), CUDA_GOAL);
    const text_list needs = needs_of_first_goal(s);
    guesses all = {0};
    if (goal && !text_list_has(&needs, goal)) {
        add_goal(s, &all, goal, "this goal builds the CUDA code, and the first fails before any");
    }
    return all;
}

guesses makefile_goal_without_running(const survey *s)
{
    /* The first goal, less those of its prerequisites that start or install the program. */
    text_list words = needs_of_first_goal(s);
    guesses all = {0};
    EACH(word, &words) {
        /* A variable cannot be named as a goal, and without it a part would go unbuilt. */
        if (!survey_match(s->a, *word, "\\A\\w[\\w./-]*\\z")) {
            return (guesses){0};
        }
        if (!survey_match(s->a, *word, "\\A(?:run|test|check|exec|bench|clean|install)")) {
            LIST_ADD(
                s->a, &all,
                (draft_line){
                    .kind = LINE_ARG,
                    .text = *word,
                    .reason =
                        "the first goal also runs or installs a program, which a build cannot"});
        }
    }
    return all.count < words.count ? all : (guesses){0};
}

guesses makefile_remaking(const survey *s)
{
    guesses all = {0};
    if (text_equal(s->recipe, "make")) {
        add_goal(s, &all, "--always-make", "a committed file passes for what make would build");
    }
    return all;
}

static void add_machines(const survey *s, guesses *all, const char *missing)
{
    arena *a = s->a;
    const char *text = top_makefile(s);
    text_list lines = survey_matches(
        a, text, "^[\\t\\x20]*include[\\t\\x20]+([\\w./-]*\\$[({]\\w+[)}][\\w./-]*)\\s*$");
    EACH(line, &lines) {
        const char *before = text_slice(a, *line, strcspn(*line, "$"));
        const char *after = *line + strcspn(*line, ")}") + 1;
        const char *name = text_after(a, *line + strlen(before) + 2, "", ")}");
        text_list files = *before && text_starts(missing, before) && text_ends(missing, after)
                              ? path_glob(a, text_format(a, "%s/%s*%s", s->folder, before, after))
                              : (text_list){0};
        for (int plain = 1; plain >= 0; plain--) {
            EACH(file, &files) {
                const char *rest = *file + strlen(s->folder) + 1 + strlen(before);
                const char *value = text_slice(a, rest, strlen(rest) - strlen(after));
                bool general = survey_match(
                    a, value, "default|generic|linux|ubuntu|local|github|docker|gcc|gnu|cuda|nvcc");
                if (general == plain && all->count < MOST_MACHINES &&
                    survey_match(a, survey_text(a, s->folder, *file), "cuda|nvcc")) {
                    LIST_ADD(
                        a, all,
                        (draft_line){
                            .kind = LINE_ARG,
                            .text = text_format(a, "%s=%s", name, value),
                            .reason = "the project has its settings in a file for each machine"});
                }
            }
        }
    }
}

guesses makefile_for_include(const survey *s, const char *complaint)
{
    const char *missed = own_files_missed(s->a, complaint);
    guesses all = {0};
    if (missed) {
        add_machines(s, &all, missed);
    }
    return all;
}

guesses makefile_for_shell(const survey *s, const char *complaint)
{
    guesses all = {0};
    if (text_equal(s->recipe, "make") &&
        survey_match(s->a, complaint,
                     "/sh: \\d+: (?:(?:source|pushd|\\[\\[|shopt|declare): not found|Bad "
                     "substitution|Syntax error|set: Illegal option)")) {
        LIST_ADD(s->a, &all,
                 (draft_line){.kind = LINE_ARG,
                              .text = "SHELL=/bin/bash",
                              .reason = "the Makefile is written for a system whose sh is bash",
                              .supplies = true});
    }
    return all;
}

guesses makefile_for_leftovers(const survey *s, const char *complaint)
{
    if (!s->has_leftovers || !text_equal(s->recipe, "make") ||
        !survey_match(s->a, complaint, "\\.o\\b|No rule to make target '/|undefined reference")) {
        return (guesses){0};
    }
    guesses all = {0};
    LIST_ADD(s->a, &all,
             (draft_line){.kind = LINE_PREPARE,
                          .text = "find . -type f -name '*.[od]' -delete",
                          .reason = "what make has built on another machine is committed"});
    return all;
}

guesses makefile_compilers(const survey *s)
{
    arena *a = s->a;
    /* An indented line is as a rule one of several, for another system. */
    text_list lines = survey_matches(a, top_makefile(s),
                                     "^(\\w+[\\t\\x20]*:?=[\\t\\x20]*(?:clang(?:\\+\\+)?|icp?[cx]))"
                                     "(?:-[\\d.]+)?[\\t\\x20\\r]*$");
    guesses all = {0};
    EACH(line, &lines) {
        const char *name = text_slice(a, *line, strcspn(*line, " \t:="));
        const char *value = text_trim(a, strchr(*line, '=') + 1);
        LIST_ADD(a, &all,
                 (draft_line){
                     .kind = LINE_ARG,
                     .text = text_format(a, "%s=%s", name, strpbrk(value, "+p") ? "g++" : "gcc"),
                     .reason = text_format(a, "the cell's, in place of %s", value)});
    }
    /* The flags may be chosen apart from the program. */
    const char *vendor =
        survey_match(a, top_makefile(s),
                     "^(\\w*COMPILER\\w*)[\\t\\x20]*[:?]?=[\\t\\x20]*(?:intel|pgi|cray|xl)\\s*$");
    const char *ours = survey_match(a, top_makefile(s), "[_,] ?(gcc|gnu)(?:\\)|[\\t\\x20]*:?=)");
    if (vendor && ours) {
        LIST_ADD(a, &all,
                 (draft_line){.kind = LINE_ARG,
                              .text = text_format(a, "%s=%s", vendor, ours),
                              .reason = "the cell's kind of compiler"});
    }
    return all;
}

guesses makefile_overriding_compilers(const survey *s, const char *complaint)
{
    static const char *const usual[][2] = {{"CC", "gcc"}, {"CXX", "g++"}};
    guesses all = {0};
    bool strange = text_equal(s->recipe, "make") && strstr(complaint, "holds code compiled by");
    for (size_t i = 0; strange && i < COUNT_OF(usual); i++) {
        if (map_find(s->names, usual[i][0]) >= 0) {
            LIST_ADD(s->a, &all,
                     (draft_line){.kind = LINE_ARG,
                                  .text = text_format(s->a, "%s=%s", usual[i][0], usual[i][1]),
                                  .reason = "the cell's; a Makefile looks for one of its own"});
        }
    }
    return all;
}

guesses makefile_whole_goal(const survey *s)
{
    const char *text = recipe_without_comments(s->a, top_makefile(s));
    const char *first = survey_match(s->a, text, "^([\\w$][^\\s:=%]*)[\\t\\x20]*:(?!=)");
    guesses all = {0};
    if (first && text_ends(first, ".o") && survey_match(s->a, text, "^all[\\t\\x20]*:(?!=)") &&
        !strstr(text, ".DEFAULT_GOAL")) {
        add_goal(s, &all, "all", "the first goal is only one object");
    }
    return all;
}

guesses makefile_for_temporary_files(const survey *s, const char *complaint)
{
    guesses all = {0};
    if (text_equal(s->recipe, "make") && map_find(s->names, "TMPDIR") >= 0 &&
        survey_match(s->a, complaint, "Could not open output file '/\\S*tmpxft_")) {
        LIST_ADD(s->a, &all,
                 (draft_line){.kind = LINE_ARG,
                              .text = "TMPDIR=/tmp",
                              .reason = "the Makefile names a folder that a build does not have",
                              .supplies = true});
    }
    return all;
}
