#include "recipe/recipe.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/asset.h"
#include "base/file.h"
#include "sandbox/environment.h"

typedef struct {
    const char *name;
    const char *files[4]; /* one of them shows that the recipe fits */
    const char *word;     /* which that file must hold, or NULL */
    bool (*plan)(recipe_steps *out, const workspace *w, error *err);
} recipe;

text_list recipe_shell(arena *a, const char *script)
{
    text_list words = {0};
    text_list_add_all(a, &words, "sh", "-ec", script, NULL);
    return words;
}

static void add_args(text_list *words, const workspace *w)
{
    const text_list args = workspace_with_folders(w, &w->order->build.args);
    text_list_extend(w->a, words, &args);
}

static bool plan_cmake(recipe_steps *out, const workspace *w, error *err)
{
    arena *a = w->a;
    const char *usual = path_join(a, workspace_outside(w, w->project), "build");
    /* A plain folder may bring a used build tree, which would answer "up to date". */
    if (path_exists(path_join(a, usual, "CMakeCache.txt")) && !folder_remove(usual, err)) {
        return false;
    }
    const char *tree = path_exists(usual) && !path_is_folder(usual) ? "cusweep-build" : "build";
    if (w->tools.cuda.image) {
        /* Its CMake may be older than 3.13, which brought -S. */
        text_list_add_all(a, &out->configure, "cmake", "-H.", text_format(a, "-B%s", tree), NULL);
    } else {
        text_list_add_all(a, &out->configure, "cmake", "-S", ".", "-B", tree, NULL);
    }
    text_list_add_all(a, &out->configure, "--no-warn-unused-cli",
                      text_format(a, "-DCMAKE_CUDA_ARCHITECTURES=%s", workspace_cmake_targets(w)),
                      text_format(a, "-DCUDA_TOOLKIT_ROOT_DIR=%s", workspace_inside(w, WORK_KIT)),
                      NULL);
    /* CMake looks for this header only beside the real nvcc. */
    const char *more = w->tools.packages.include;
    if (more && path_exists(path_join(a, more, "cupti.h"))) {
        text_list_add(a, &out->configure,
                      text_format(a, "-DCUDAToolkit_CUPTI_INCLUDE_DIR=%s",
                                  workspace_inside(w, WORK_KIT "/include")));
    }
    /* For a project that has a toolchain file of its own. */
    if (cmake_needs_family_script(w)) {
        text_list_add(a, &out->configure,
                      text_format(a, "-DCMAKE_PROJECT_INCLUDE_BEFORE=%s",
                                  workspace_inside(w, CMAKE_FAMILY_SCRIPT)));
    }
    add_args(&out->configure, w);
    text_list_add_all(a, &out->build, "cmake", "--build", tree, NULL);
    out->cmake_tree = tree;
    out->tests_apart = true;
    return true;
}

/* No -j: a Makefile that is not safe to run in parallel would fail at random. */
static bool plan_make(recipe_steps *out, const workspace *w, error *err)
{
    (void)err;
    text_list_add(w->a, &out->build, "make");
    add_args(&out->build, w);
    return true;
}

static bool plan_meson(recipe_steps *out, const workspace *w, error *err)
{
    arena *a = w->a;
    const char *usual = path_join(a, workspace_outside(w, w->project), "build");
    if (path_exists(path_join(a, usual, "meson-private")) && !folder_remove(usual, err)) {
        return false;
    }
    text_list_add_all(a, &out->configure, "meson", "setup", "build", NULL);
    add_args(&out->configure, w);
    text_list_add_all(a, &out->build, "meson", "compile", "-C", "build",
                      text_format(a, "-j%ld", w->order->jobs), NULL);
    out->tests_apart = true;
    return true;
}

static bool plan_autotools(recipe_steps *out, const workspace *w, error *err)
{
    (void)err;
    out->configure = recipe_shell(
        w->a, "if [ ! -e configure ] && [ -e autogen.sh ]; then NOCONFIGURE=1 bash autogen.sh; fi\n"
              "[ -e configure ] || autoreconf -fi\n"
              "chmod +x configure\n"
              "./configure \"$@\"");
    text_list_add(w->a, &out->configure, "sh");
    add_args(&out->configure, w);
    text_list_add(w->a, &out->build, "make");
    return true;
}

static bool plan_command(recipe_steps *out, const workspace *w, error *err)
{
    (void)err;
    const matrix_build *build = &w->order->build;
    buffer script = {0};
    buffer_print(w->a, &script, "%s", text_trim(w->a, build->command));
    const text_list args = workspace_with_folders(w, &build->args);
    EACH(word, &args) {
        buffer_print(w->a, &script, " %s", text_quote(w->a, *word));
    }
    out->build = recipe_shell(w->a, script.data);
    return true;
}

static bool write_helper(const workspace *w, const char *name, error *err)
{
    return workspace_write(w, name, asset_text(path_join(w->a, "runner/recipe", name)), err);
}

static bool add_script(text_list *words, const workspace *w, const char *name, error *err)
{
    text_list_add_all(w->a, words, w->tools.torch.kind ? w->tools.torch.program : "python3",
                      workspace_inside(w, name), workspace_inside(w, WORK_SITE), NULL);
    return write_helper(w, name, err);
}

static bool plan_python(recipe_steps *out, const workspace *w, error *err)
{
    bool written = add_script(&out->build, w, "python_install.py", err) &&
                   add_script(&out->load, w, "python_load.py", err);
    text_list_add(
        w->a, &out->build,
        text_list_has(&w->order->build.keep, KEEP_WHEEL) ? workspace_inside(w, WORK_WHEELS) : "");
    add_args(&out->build, w);
    text_list_add_all(w->a, &out->load, w->tools.torch.kind ? "torch" : NULL, NULL);
    out->products = WORK_SITE;
    return written;
}

static bool plan_torch(recipe_steps *out, const workspace *w, error *err)
{
    if (!w->tools.torch.kind) {
        return error_set(err, STATUS_USAGE,
                         "build.prepare made a torch project; set build.recipe to torch");
    }
    const char *setup = workspace_read(
        w->a, w->outside, path_join(w->a, workspace_outside(w, w->project), "setup.py"));
    if (setup && strstr(setup, "torch.cuda.is_available()")) {
        out->cuda_switch = "setup.py asks torch.cuda.is_available(), and a build sees no GPU. "
                           "Answer for it in the sweep's checkout with this line under build: "
                           "`prepare: sed -i 's/torch.cuda.is_available()/True/' setup.py`";
    }
    return plan_python(out, w, err);
}

static const recipe recipes[] = {
    {"torch", {"setup.py", "pyproject.toml"}, "torch", plan_torch},
    {"cmake", {"CMakeLists.txt"}, NULL, plan_cmake},
    {"make", {"Makefile", "makefile", "GNUmakefile"}, NULL, plan_make},
    {"torch", {"setup.py"}, NULL, plan_torch},
    {"meson", {"meson.build"}, NULL, plan_meson},
    {"autotools", {"configure.ac", "configure.in", "configure"}, NULL, plan_autotools},
    {"python", {"pyproject.toml"}, "build-backend", plan_python},
    {"python", {"setup.py"}, NULL, plan_python},
    {"command", {NULL}, NULL, plan_command},
};

/* A link that leaves the folder counts as a file, but is not read. */
static bool fits(arena *a, const char *folder, const char *name, const char *word)
{
    const char *path = path_join(a, folder, name);
    struct stat info;
    if (!word) {
        return lstat(path, &info) == 0 && !S_ISDIR(info.st_mode);
    }
    const char *text = workspace_read(a, folder, path);
    return text && strstr(text, word);
}

text_list recipe_candidates(arena *a, const char *folder)
{
    text_list fitting = {0};
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        for (const char *const *file = recipes[i].files; *file; file++) {
            if (fits(a, folder, *file, recipes[i].word)) {
                text_list_add_once(a, &fitting, recipes[i].name);
            }
        }
    }
    return fitting;
}

const char *recipe_detect(arena *a, const char *folder)
{
    text_list fitting = recipe_candidates(a, folder);
    return fitting.count > 0 ? fitting.items[0] : NULL;
}

bool recipe_plan(recipe_steps *out, const workspace *w, error *err)
{
    const char *name = w->order->build.recipe;
    name = name ? name : recipe_detect(w->a, workspace_outside(w, w->project));
    *out = (recipe_steps){.products = WORK_SOURCE};
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        if (text_equal(recipes[i].name, name)) {
            return cmake_write_helpers(w, err) && recipes[i].plan(out, w, err);
        }
    }
    return error_set(err, STATUS_USAGE,
                     "no recipe fits the project's files; set build.recipe or build.command");
}

bool recipe_plan_fetch(text_list *out, const workspace *w, error *err)
{
    *out = recipe_shell(w->a, text_format(w->a, ". \"$0\"; %s", w->order->build.fetch));
    text_list_add(w->a, out, workspace_inside(w, "fetch.sh"));
    return write_helper(w, "fetch.sh", err) && write_helper(w, "fetch.cmake", err);
}

bool recipe_is_build_file(const char *path)
{
    static const char names[] =
        "@(?(GNU)[Mm]akefile*|[Mm]ake.*|CMakeLists.txt|CMake*Presets.json|configure?(.ac|.in)|"
        "SCons*|setup.cfg|meson.build|meson?(_)?(.)options*|build.rs|*.@(cmake|mk|mak|make|m4|sh|"
        "bash|py|toml))";
    return fnmatch(names, path_name(path), FNM_EXTMATCH) == 0;
}

bool recipe_is_source(const char *path)
{
    return fnmatch("*.@(cu|cuh|c|cc|cpp|cxx|h|hh|hpp|inl)", path, FNM_EXTMATCH) == 0;
}

const char *recipe_without_comments(arena *a, const char *text)
{
    char *copy = text_copy(a, text);
    for (char *at = copy; (at = strchr(at, '#')); at++) {
        if (at == copy || isspace((unsigned char)at[-1])) {
            memset(at, ' ', strcspn(at, "\n"));
        }
    }
    return copy;
}
