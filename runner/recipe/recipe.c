#include "recipe/recipe.h"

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
    /* For a project that has a toolchain file of its own. */
    if (cmake_needs_family_script(w)) {
        text_list_add(a, &out->configure,
                      text_format(a, "-DCMAKE_PROJECT_INCLUDE_BEFORE=%s",
                                  workspace_inside(w, CMAKE_FAMILY_SCRIPT)));
    }
    text_list_extend(a, &out->configure, &w->order->build.args);
    text_list_add_all(a, &out->build, "cmake", "--build", tree, NULL);
    out->tests_apart = true;
    return true;
}

/* No -j: a Makefile that is not safe to run in parallel would fail at random. */
static bool plan_make(recipe_steps *out, const workspace *w, error *err)
{
    (void)err;
    text_list_add(w->a, &out->build, "make");
    text_list_extend(w->a, &out->build, &w->order->build.args);
    return true;
}

static bool plan_command(recipe_steps *out, const workspace *w, error *err)
{
    (void)err;
    const matrix_build *build = &w->order->build;
    buffer script = {0};
    buffer_print(w->a, &script, "%s", text_trim(w->a, build->command));
    for (size_t i = 0; i < build->args.count; i++) {
        buffer_print(w->a, &script, " %s", text_quote(w->a, build->args.items[i]));
    }
    out->build = recipe_shell(w->a, script.data);
    return true;
}

static bool add_script(text_list *words, const workspace *w, const char *name, error *err)
{
    const char *text = asset_text(path_join(w->a, "runner/recipe", name));
    text_list_add_all(w->a, words, w->tools.torch.program, workspace_inside(w, name),
                      workspace_inside(w, WORK_SITE), NULL);
    return workspace_write(w, name, text, err);
}

static bool plan_torch(recipe_steps *out, const workspace *w, error *err)
{
    if (!w->tools.torch.kind) {
        return error_set(err, STATUS_USAGE,
                         "build.prepare made a torch project; set build.recipe to torch");
    }
    bool written = add_script(&out->build, w, "torch_install.py", err) &&
                   add_script(&out->load, w, "torch_load.py", err);
    text_list_extend(w->a, &out->build, &w->order->build.args);
    out->products = WORK_SITE;
    const char *setup = workspace_read(
        w->a, w->outside, path_join(w->a, workspace_outside(w, w->project), "setup.py"));
    if (setup && strstr(setup, "torch.cuda.is_available()")) {
        out->cuda_switch = "setup.py asks torch.cuda.is_available(), and a build sees no GPU. "
                           "Answer for it in the sweep's checkout with this line under build: "
                           "`prepare: sed -i 's/torch.cuda.is_available()/True/' setup.py`";
    }
    return written;
}

static const recipe recipes[] = {
    {"torch", {"setup.py", "pyproject.toml"}, "torch", plan_torch},
    {"cmake", {"CMakeLists.txt"}, NULL, plan_cmake},
    {"make", {"Makefile", "makefile", "GNUmakefile"}, NULL, plan_make},
    {"torch", {"setup.py"}, NULL, plan_torch},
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

const char *recipe_detect(arena *a, const char *folder)
{
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        for (const char *const *file = recipes[i].files; *file; file++) {
            if (fits(a, folder, *file, recipes[i].word)) {
                return recipes[i].name;
            }
        }
    }
    return NULL;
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
