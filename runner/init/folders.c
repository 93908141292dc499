#include "init/folders.h"

#include <string.h>

#include "base/file.h"
#include "init/setting.h"
#include "matrix/matrix.h"
#include "toolchain/packages.h"

enum {
    MOST_VARIABLES = 4
};

guesses folders_of_toolkit(const survey *s)
{
    static const char *const uses[][2] = {{"(?-i:-[IL]) ?\\$[({]@[)}]/(?:include|lib)", ""},
                                          {"(?-i:-I) ?\\$[({]@[)}](?!/)", "/include"},
                                          {"(?-i:-L) ?\\$[({]@[)}](?!/)", "/lib64"},
                                          {"\\$[({]@[)}]/bin/nvcc", ""},
                                          {"\\$[({]@[)}]/nvcc", "/bin"}};
    guesses all = {0};
    EACH(one, &s->settings) {
        /* cusweep sets the first three. */
        bool is_open = one->form == BY_MAKE && !*one->value &&
                       !survey_named_like(one->name, "CUDA_@(HOME|PATH|ROOT)") &&
                       setting_has_word(one, "cuda*|gpu") &&
                       !setting_has_word(one, "sdk|sample?(s)");
        for (size_t i = 0; is_open && i < COUNT_OF(uses); i++) {
            if (setting_used_as(s, one, uses[i][0])) {
                LIST_ADD(s->a, &all,
                         (draft_line){.kind = LINE_ENV,
                                      .text = text_format(s->a, "%s=/usr/local/cuda%s", one->name,
                                                          uses[i][1]),
                                      .reason = "the Makefile leaves this folder to the user"});
                break;
            }
        }
    }
    return all;
}

guesses folders_to_search_for_toolkit(arena *a, const char *complaint)
{
    static const char *const variables[] = {"CPATH=/usr/local/cuda/include",
                                            "LIBRARY_PATH=/usr/local/cuda/lib64"};
    guesses lines = {0};
    bool missed =
        survey_match(a, complaint,
                     "error: (?:cu|nv|thrust/|(?:vector|driver|device|builtin)_)[\\w/]*\\.h: No "
                     "such|cannot find -l(?:cu|nv)");
    for (size_t i = 0; missed && i < COUNT_OF(variables); i++) {
        LIST_ADD(a, &lines,
                 (draft_line){
                     .kind = LINE_ENV,
                     .text = variables[i],
                     .reason = "the project expects gcc to find the toolkit, as it does Debian's",
                     .supplies = true});
    }
    return lines;
}

guesses folders_asked_for_toolkit(arena *a, const char *complaint)
{
    const char *name = survey_match(
        a, complaint,
        "\\A(?=.*(?:\\bset\\b|defined?\\b|KeyError)).*?\\b((?-i)(?!CUDA_(?:HOME|PATH|ROOT)\\b)"
        "\\w*CUDA_?(?:[A-Z]+_)?(?:DIR|HOME|PATH|ROOT|PREFIX))\\b");
    guesses all = {0};
    if (name && !survey_match(a, name, "sdk|sample|inc|lib|bin")) {
        LIST_ADD(a, &all,
                 (draft_line){.kind = LINE_ENV,
                              .text = text_format(a, "%s=/usr/local/cuda", name),
                              .reason = "the project wants to be told where the toolkit is"});
    }
    return all;
}

static const char *part_asked_for(const survey *s, const char *variable, const char *package)
{
    if (survey_named_like(variable, "*_INC*")) {
        return text_equal(package, "eigen") ? "/include/eigen3" : "/include";
    }
    return survey_match(s->a, variable, "_LIB") ? "/lib" : "";
}

guesses folders_of_python(arena *a, const char *complaint)
{
    const char *reason = "the build files do not ask Python where its headers are";
    const draft_line lines[] = {{.kind = LINE_PREPARE,
                                 .text = "ln -s \"$(python3 -c 'import sysconfig; "
                                         "print(sysconfig.get_path(\"include\"))')\" .python",
                                 .reason = reason},
                                {.kind = LINE_ENV,
                                 .text = "CPATH=" FOLDER_PROJECT "/.python",
                                 .reason = reason,
                                 .supplies = true}};
    guesses all = {0};
    for (size_t i = 0; strstr(complaint, " Python.h: No such") && i < COUNT_OF(lines); i++) {
        LIST_ADD(a, &all, lines[i]);
    }
    return all;
}

/* A Python script may put the variable's name together, in a file of its own. */
static guesses usual_variables(arena *a, const char *stem)
{
    static const char *const endings[] = {"DIR", "HOME", "ROOT"};
    guesses all = {0};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        LIST_ADD(a, &all,
                 (draft_line){.kind = LINE_ENV,
                              .text = text_format(a, "%s_%s=" FOLDER_PACKAGES, text_upper(a, stem),
                                                  endings[i]),
                              .reason = "the project reads one of these for that package's folder",
                              .supplies = true});
    }
    return all;
}

guesses folders_of_package(const survey *s, const char *packages)
{
    arena *a = s->a;
    const char *scripts = buffer_text(&s->scripts);
    const char *package = package_name(a, text_slice(a, packages, strcspn(packages, ",")));
    const char *stem = survey_match(a, package, "\\A(?:lib)?([a-z0-9]+)");
    text_list variables = survey_matches(
        a, scripts,
        "(?:\\$(?:ENV)?[({]|ifn?def\\s+|')(\\w+?_(?:ROOT(?:_DIR)?|HOME|PREFIX|DIR|PATH|"
        "(?:INC|INCLUDE|LIB|LIBRARY)_?(?:DIR|PATH)|INC|INCLUDE))\\b");
    const char *reason = "the project wants to be told where that package is";
    guesses all = {0};
    if (stem && text_equal(s->recipe, "autotools") &&
        map_find(s->names, text_format(a, "with-%s", stem)) >= 0) {
        LIST_ADD(a, &all,
                 (draft_line){.kind = LINE_ARG,
                              .text = text_format(a, "--with-%s=" FOLDER_PACKAGES, stem),
                              .reason = reason,
                              .supplies = true});
    }
    EACH(variable, &variables) {
        const char *subject = text_slice(a, *variable, strcspn(*variable, "_"));
        const char *its = packages_known(a, subject);
        /* To CMake, NAME_DIR is the folder of a package's own files for it. */
        bool by_cmake = text_equal(s->recipe, "cmake") &&
                        !strstr(scripts, text_format(a, "ENV{%s}", *variable));
        if (!(stem && strcasecmp(subject, stem) == 0) &&
            !(its && text_equal(package_name(a, text_slice(a, its, strcspn(its, ","))), package))) {
            continue;
        }
        if (by_cmake && text_equal(*variable + strlen(subject), "_DIR")) {
            continue;
        }
        bool is_argument = by_cmake || text_equal(s->recipe, "make");
        guesses_add(
            a, &all,
            (draft_line){.kind = is_argument ? LINE_ARG : LINE_ENV,
                         .text = text_format(a, "%s%s=" FOLDER_PACKAGES "%s", by_cmake ? "-D" : "",
                                             *variable, part_asked_for(s, *variable, package)),
                         .reason = reason,
                         .supplies = true},
            MOST_VARIABLES);
    }
    return all.count == 0 && stem && survey_builds_wheel(s) ? usual_variables(a, stem) : all;
}
