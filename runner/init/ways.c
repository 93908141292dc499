#include "init/ways.h"

#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "init/survey.h"
#include "recipe/recipe.h"

#define USUAL_COPIES                                                                               \
    "@(pybind11|eigen|cub|thrust|cccl|cutlass|glm|googletest|moderngpu)?([-_.0-9]*)"

typedef struct {
    arena *a;
    const char *root;
    text_map *folders; /* that have CUDA below them, each with its count of .cu files */
    text_list copies;  /* those of them that may be other projects */
} locator;

static bool locate(void *context, const char *relative, const struct stat *info)
{
    const locator *l = context;
    SCOPED_ARENA(a);
    bool is_source = text_ends(relative, ".cu");
    /* CUDA may also be in .cpp files. */
    bool has_cuda = S_ISREG(info->st_mode) &&
                    (is_source ||
                     (recipe_is_build_file(relative) && info->st_size < LARGEST_TEXT &&
                      survey_match(a, survey_text(a, l->root, relative),
                                   "nvcc|CUDAExtension|(?:language|project) ?\\([^)]*\\bCUDA\\b")));
    for (const char *folder = relative; has_cuda && *folder;) {
        folder = strchr(folder, '/') ? path_parent(a, folder) : "";
        if (map_add(l->folders, folder)) {
            map_set(l->folders, folder, arena_alloc(l->a, 1, sizeof(size_t)));
        }
        *(size_t *)map_get(l->folders, folder) += is_source;
    }
    return path_name(relative)[0] != '.' && !survey_named_like(relative, "@(" VENDOR_FOLDERS ")");
}

/* Many a Python project has one that only formats, tests or releases. */
static bool makefile_only_keeps_house(arena *a, const char *folder)
{
    const char *text = recipe_without_comments(a, survey_text(a, folder, "Makefile"));
    return survey_match(a, text,
                        "\\b(?:black|isort|ruff|flake8|\\w*lint|pytest|twine|sphinx|git)\\b") &&
           !survey_match(a, text,
                         "nvcc|cuda|gpu|\\.(?:c|cu|cc|cpp|o|so|a|sh)\\b|\\+\\+|\\t@?\\./|"
                         "\\b(?:c?make|include|cc|cxx|gcc|cargo|meson|ninja|scons|(?:setup|build)"
                         "\\w*\\.py)\\b");
}

/* The recipes in the order in which to try them. One that would build no CUDA code is left out. */
static text_list recipes_in(arena *a, const char *folder, bool top)
{
    const char *setup = survey_text(a, folder, "setup.py");
    const char *project = survey_text(a, folder, "pyproject.toml");
    const char *lists = survey_text(a, folder, "CMakeLists.txt");
    const char *backend = survey_match(
        a, project, "build-backend ?= ?'(scikit_build|mesonpy|py_build_cmake|maturin)");
    bool compiles =
        backend || survey_match(a, setup, "ext_modules|Extension|cmdclass|skbuild|cmake");
    bool torch = strstr(setup, "torch") || (backend && strstr(lists, "Torch"));
    bool python_first = compiles && (torch ? strstr(setup, "cpp_extension") || backend
                                           : strstr(lists, "SKBUILD") != NULL);
    const char *python = !compiles ? NULL : torch ? "torch" : "python";
    text_list fitting = recipe_candidates(a, folder);
    text_list ordered = {0};
    text_list_add_all(a, &ordered, python_first ? python : NULL, NULL);
    static const char *const others[] = {"cmake", "meson", "autotools", "make"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        bool part_of_another =
            text_equal(others[i], "cmake") && !top &&
            !survey_match(a, lists, "\\b(?:project|cmake_minimum_required) ?\\(");
        bool idle = text_equal(others[i], "make") && makefile_only_keeps_house(a, folder);
        text_list_add_all(
            a, &ordered,
            text_list_has(&fitting, others[i]) && !part_of_another && !idle ? others[i] : NULL,
            NULL);
    }
    if (python) {
        text_list_add_once(a, &ordered, python);
    }
    text_list_add_all(a, &ordered,
                      path_exists(path_join(a, folder, "Cargo.toml")) ? "command" : NULL, NULL);
    return ordered;
}

/* Build files that no tool takes unless it is told to. For one recipe, the first row that fits
 * counts. */
static const struct {
    const char *recipe, *names, *content;
} other_files[] = {
    {"make", "@(makefile[._-]*@(cuda|gpu|nvidia|nvcc)|@(cuda|gpu).@(mk|mak|make))",
     "^(?!\\t)[^\\n#=:]+:(?!=)|^include "},
    {"make", "makefile[._-]!(*am|in|inc|*common*|def*|conf*|local*|*win*|*mac*|*osx*|rules)",
     "\\A(?=.*nvcc)(?!.*@\\w+@).*^(?!\\t)[^\\n#=:]+:(?!=)"},
    {"torch", "@(setup[_-]*|*[_-]setup|build*).py", "CUDAExtension"},
    {"command", "SConstruct", "\\S"},
    {"command", "@(build|compile|make)?([_-]@(cuda|gpu|linux|all)).sh", "\\bnvcc\\b"},
    {"command", "*@(build|compile)*.sh", "^\\s*nvcc\\b"},
    /* conda's recipes have one that only installs. */
    {"command", "build.sh", "\\A(?!.*RECIPE_DIR).*\\S"},
};

/* A Makefile further down, which the README has make run from here. */
static const char *documented_makefile(arena *a, const char *folder)
{
    buffer manual = {0};
    survey_add_manual(a, &manual, folder);
    const text_list named =
        survey_matches(a, buffer_text(&manual),
                       "\\bmake (?:-j ?\\d* )?-f (?:\\./)?(\\w[\\w.+-]*(?:/\\w[\\w.+-]*)+)");
    EACH(path, &named) {
        if (strcasestr(survey_text(a, folder, *path), "nvcc")) {
            return *path;
        }
    }
    return NULL;
}

static ways ways_in(arena *a, const char *folder, bool top)
{
    ways found = {0};
    text_list recipes = recipes_in(a, folder, top);
    EACH(recipe, &recipes) {
        LIST_ADD(a, &found, (way){.recipe = *recipe});
    }
    text_list names = folder_list(a, folder);
    for (size_t i = 0; i < COUNT_OF(other_files); i++) {
        const char *recipe = other_files[i].recipe;
        /* Beside the usual file, another is as a rule a part of it, unless its name says CUDA. */
        bool taken = i > 0 && text_list_has(&recipes, recipe);
        EACH(name, &names) {
            if (!taken && survey_named_like(*name, other_files[i].names) &&
                survey_named_like(*name, "+([a-z0-9_.+-])") &&
                survey_match(a, survey_text(a, folder, *name), other_files[i].content)) {
                LIST_ADD(a, &found, (way){.recipe = recipe, .file = *name});
                text_list_add(a, &recipes, recipe);
                taken = true;
            }
        }
    }
    const char *documented = documented_makefile(a, folder);
    if (documented) {
        LIST_ADD(a, &found, (way){.recipe = "make", .file = documented});
    }
    return found;
}

static size_t depth(const char *path)
{
    size_t count = *path != '\0';
    for (; *path; path++) {
        count += *path == '/';
    }
    return count;
}

static bool is_aside(const way *one)
{
    return fnmatch("?(*/)@(tool?(s)|util?(s)|test?(s)|*deprecated|*obsolete|old|doc?(s)|contrib|"
                   "extra?(s)|script?(s)|baseline?(s))?(/*)",
                   one->subdir, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool way_is_a_guess(const way *one)
{
    return !one->singly && (one->file || is_aside(one) || depth(one->subdir) > 2);
}

static bool says_cuda(const way *one)
{
    return fnmatch("*@(cuda|gpu|nvidia)*", one->subdir, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool only_shows(const way *one)
{
    return fnmatch("?(*/)@(bench*|debug|demo?(s)|example?(s)|sample?(s))?(/*)", one->subdir,
                   FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool comes_before(const way *one, const way *other)
{
    if (one->near != other->near) {
        return one->near;
    }
    /* A build.sh is as often for a package or an image. */
    if (text_equal(one->recipe, "command") != text_equal(other->recipe, "command")) {
        return text_equal(other->recipe, "command") && (one->sources > 0 || other->sources == 0);
    }
    if ((one->sources > 0) != (other->sources > 0)) {
        return one->sources > 0;
    }
    if (is_aside(one) != is_aside(other)) {
        return is_aside(other);
    }
    if (depth(one->subdir) != depth(other->subdir)) {
        return depth(one->subdir) < depth(other->subdir);
    }
    if (only_shows(one) != only_shows(other)) {
        return only_shows(other);
    }
    return says_cuda(one) != says_cuda(other) ? says_cuda(one) : one->sources > other->sources;
}

/* A setup.py in a folder may be meant to be run from the top. */
static bool names_sources_from_top(arena *a, const char *checkout, const way *one)
{
    const char *folder = path_join(a, checkout, one->subdir);
    const char *named =
        text_equal(one->recipe, "torch") && !one->file &&
                survey_named_like(one->subdir, "+([a-z0-9_.+-])") && !strchr(one->subdir, '/')
            ? survey_match(a, survey_text(a, folder, "setup.py"), "[[,]\\s*'(\\w[\\w./-]*\\.cu)'")
            : NULL;
    return named && !path_exists(path_join(a, folder, named)) &&
           path_exists(path_join(a, checkout, named));
}

const char *ways_copy_around(arena *a, const char *checkout, const char *folder)
{
    const char *copy = NULL;
    for (; *folder && !text_equal(folder, "."); folder = path_parent(a, folder)) {
        const text_list names = folder_list(a, path_join(a, checkout, folder));
        EACH(name, &names) {
            copy = survey_named_like(*name, "@(licen[cs]e|copying)*") ? folder : copy;
        }
    }
    return copy;
}

/* The .cu files at and below a folder, less those in copies of other projects. */
static size_t own_sources(const locator *l, const char *folder)
{
    size_t count = *(size_t *)map_get(l->folders, folder);
    EACH(copy, &l->copies) {
        count -= !*folder || path_below(*copy, folder) ? *(size_t *)map_get(l->folders, *copy) : 0;
    }
    return count;
}

/* The build of a library's copy would stand for that of a project which has CUDA code of its own.
 */
static ways without_copies(const locator *l, const ways *all, const char *focus)
{
    ways kept = {0};
    EACH(one, all) {
        const char *copy = NULL;
        EACH(folder, &l->copies) {
            copy = path_below(one->subdir, *folder) ? *folder : copy;
        }
        bool is_anothers = copy && survey_named_like(copy, USUAL_COPIES);
        for (size_t i = 0; copy && !is_anothers && i < all->count; i++) {
            const char *outer = all->items[i].subdir;
            is_anothers = (!*outer || (path_below(copy, outer) && !text_equal(copy, outer))) &&
                          !way_is_a_guess(&all->items[i]) && own_sources(l, outer) > 0;
        }
        if (!is_anothers || path_below(focus, copy)) {
            LIST_ADD(l->a, &kept, *one);
        }
    }
    return kept;
}

ways ways_find(arena *a, const char *checkout, const char *focus)
{
    locator l = {.a = a, .root = checkout, .folders = map_new(a)};
    map_add(l.folders, "");
    map_set(l.folders, "", arena_alloc(a, 1, sizeof(size_t)));
    folder_walk(checkout, locate, &l);
    EACH(folder, &l.folders->keys) {
        SCOPED_ARENA(scratch);
        if (text_equal(ways_copy_around(scratch, checkout, *folder), *folder)) {
            text_list_add(a, &l.copies, *folder);
        }
    }
    ways found = {0};
    EACH(folder, &l.folders->keys) {
        SCOPED_ARENA(scratch);
        bool near = !*focus || path_below(*folder, focus);
        bool above = !**folder || path_below(focus, *folder);
        ways here = near || above
                        ? ways_in(scratch, path_join(scratch, checkout, *folder), !**folder)
                        : (ways){0};
        EACH(one, &here) {
            way fresh = {.subdir = *folder,
                         .recipe = text_copy(a, one->recipe),
                         .file = text_copy(a, one->file),
                         .sources = *(size_t *)map_get(l.folders, *folder),
                         .near = near};
            if (names_sources_from_top(scratch, checkout, &fresh)) {
                fresh.file = path_join(a, *folder, "setup.py");
                fresh.subdir = "";
                fresh.sources = *(size_t *)map_get(l.folders, "");
            }
            LIST_ADD(a, &found, fresh);
            for (size_t at = found.count - 1; at > 0 && comes_before(&fresh, &found.items[at - 1]);
                 at--) {
                found.items[at] = found.items[at - 1];
                found.items[at - 1] = fresh;
            }
        }
    }
    return without_copies(&l, &found, focus);
}
