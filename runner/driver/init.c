#include "driver/init.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "recipe/recipe.h"
#include "report/report.h"
#include "source/source.h"
#include "toolchain/conda.h"
#include "toolchain/cuda.h"
#include "toolchain/toolchain.h"

enum {
    LARGEST_TEXT = 1 << 20
};

typedef struct {
    const char *subdir; /* where the build files are; "" for the top */
    const char *recipe; /* NULL when none fits */
    bool has_cuda;
    const char *fixed_targets; /* a build file that names targets of its own, or NULL */
    text_list packages;        /* for the CUDA libraries whose headers it includes */
} project_survey;

typedef struct {
    arena *a;
    const char *root;
    project_survey *found;
    bool located;
} walker;

static bool named_like(const char *path, const char *pattern)
{
    return fnmatch(pattern, path_name(path), FNM_EXTMATCH) == 0;
}

static size_t depth(const char *path)
{
    size_t count = *path != '\0';
    for (; *path; path++) {
        count += *path == '/';
    }
    return count;
}

/* The project is the highest folder that has both a recipe and CUDA sources below it. */
static bool locate(void *context, const char *relative, const struct stat *info)
{
    walker *w = context;
    SCOPED_ARENA(scratch);
    if (S_ISREG(info->st_mode) && text_ends(relative, ".cu")) {
        w->found->has_cuda = true;
        for (const char *folder = relative; *folder;) {
            folder = strchr(folder, '/') ? path_parent(scratch, folder) : "";
            if ((!w->located || depth(folder) < depth(w->found->subdir)) &&
                recipe_detect(scratch, path_join(scratch, w->root, folder))) {
                w->found->subdir = text_copy(w->a, folder);
                w->located = true;
            }
        }
    }
    return path_name(relative)[0] != '.';
}

static void read_includes(const walker *w, arena *scratch, const char *text)
{
    for (const char *at = text; (at = strstr(at, "#include")); at++) {
        const cuda_library *library =
            libraries_mentioned(text_after(scratch, at, "#include", "\n"));
        if (library) {
            text_list_add_once(w->a, &w->found->packages, library->package);
        }
    }
}

static bool inspect(void *context, const char *relative, const struct stat *info)
{
    static const char *const target_marks[] = {"arch=compute_", "-arch=sm_", "-arch sm_",
                                               "CUDA_ARCHITECTURES "};
    const walker *w = context;
    SCOPED_ARENA(scratch);
    bool is_source = named_like(relative, "*.@(cu|cuh|c|cc|cpp|cxx|h|hpp)");
    bool is_build_file =
        named_like(relative, "@(*[Mm]akefile|*.mk|CMakeLists.txt|*.cmake|setup.py)");
    error ignored;
    const char *text =
        S_ISREG(info->st_mode) && info->st_size < LARGEST_TEXT && (is_source || is_build_file)
            ? file_read(scratch, NULL, path_join(scratch, w->root, relative), &ignored)
            : NULL;
    if (text && is_source) {
        read_includes(w, scratch, text);
    }
    for (size_t i = 0;
         text && is_build_file && !w->found->fixed_targets && i < COUNT_OF(target_marks); i++) {
        w->found->fixed_targets = strstr(text, target_marks[i]) ? text_copy(w->a, relative) : NULL;
    }
    return path_name(relative)[0] != '.';
}

static project_survey survey_project(arena *a, const char *checkout)
{
    project_survey found = {.subdir = ""};
    walker w = {.a = a, .root = checkout, .found = &found};
    folder_walk(checkout, locate, &w);
    w.root = path_join(a, checkout, found.subdir);
    found.recipe = recipe_detect(a, w.root);
    folder_walk(w.root, inspect, &w);
    text_list_sort(&found.packages);
    return found;
}

static const char *scalar(arena *a, const char *text)
{
    bool plain = (isalpha((unsigned char)*text) || *text == '.' || *text == '/') &&
                 text_quote(a, text) == text && !text_ends(text, ":");
    return plain ? text : document_dump(a, document_own(a, document_string(text)));
}

/* The path from one absolute folder to another, so that the file can be committed. */
static const char *relative_path(arena *a, const char *from, const char *to)
{
    text_list steps = {0};
    for (; !path_below(to, from); from = path_parent(a, from)) {
        text_list_add(a, &steps, "..");
    }
    if (steps.count > 0 && text_equal(from, "/")) {
        return to;
    }
    text_list_add_all(a, &steps, *path_below(to, from) ? path_below(to, from) : NULL, NULL);
    return steps.count > 0 ? text_list_join(a, &steps, "/") : ".";
}

static const char *project_name(arena *a, const char *url)
{
    text_list parts = text_split(a, url, "/:");
    const char *last = parts.count > 0 ? parts.items[parts.count - 1] : "project";
    return text_slice(
        a, last, strlen(last) - (text_ends(last, ".git") && last[0] != '.' ? strlen(".git") : 0));
}

/* A starting point where toolchains can be installed; else what the machine has. */
static const char *versions(arena *a, const char *kind, size_t precision, const char *usual)
{
    toolchain_list own = conda_program(a) ? (toolchain_list){0} : toolchain_on_machine(a, kind);
    text_list list = {0};
    for (size_t i = 0; i < own.count; i++) {
        text_list_add_once(a, &list, version_cut(a, own.items[i].version, precision));
    }
    return list.count > 0 ? text_list_join(a, &list, ", ") : usual;
}

static void write_build(arena *a, buffer *out, const project_survey *found)
{
    if (found->recipe) {
        buffer_print(a, out, "build:\n  recipe: %s\n", found->recipe);
    } else {
        buffer_print(a, out,
                     "build:\n  command: ./build.sh   # no build files were recognised: put the "
                     "command here\n");
    }
    if (found->packages.count > 0) {
        buffer_print(a, out, "  packages: [%s]   # for the headers that the sources include\n",
                     text_list_join(a, &found->packages, ", "));
    }
    if (found->fixed_targets) {
        buffer_print(
            a, out,
            "  # %s names targets of its own. If cells come out unproven, pass it the cell's\n"
            "  # with ${matrix.gencode} under args or env, or replace its flags:\n"
            "  # force-targets: true\n",
            scalar(a, found->fixed_targets));
    }
}

static const char *compose(arena *a, const source *pinned, const char *url,
                           const project_survey *found)
{
    buffer out = {0};
    buffer_print(a, &out, "name: %s\nsource:\n  url: %s\n", scalar(a, project_name(a, pinned->url)),
                 scalar(a, url));
    if (!text_equal(pinned->ref, "HEAD")) {
        buffer_print(a, &out, "  ref: %s\n", scalar(a, pinned->ref));
    }
    if (*found->subdir) {
        buffer_print(a, &out, "  subdir: %s\n", scalar(a, found->subdir));
    }
    write_build(a, &out, found);
    bool torch = text_equal(found->recipe, "torch");
    buffer_print(a, &out,
                 "matrix:\n  gcc: [%s]\n  cuda: [%s]\n  gencode: [sm_75, sm_80, sm_90]\n%s",
                 versions(a, "gcc", 1, torch ? "12, 13" : "11, 13"),
                 versions(a, "cuda", 2, torch ? "12.9" : "12.6, 12.9, 13.0"),
                 torch ? "  torch: [latest]\n" : "");
    return out.data;
}

bool init_compose(const char **text, const run_options *asked, const char *given,
                  const char *folder, error *err)
{
    arena *a = asked->a;
    bool remote = strchr(given, ':') && !path_exists(given);
    const char *local = remote ? NULL : path_real(a, given);
    const char *scratch = folder_temporary(a, err);
    if (!scratch) {
        return false;
    }
    const source_request request = {.url = remote  ? given
                                           : local ? local
                                                   : path_absolute(a, NULL, given),
                                    .ref = asked->ref,
                                    .subdir = "",
                                    .token = asked->token,
                                    .mirrors = path_join(a, scratch, "mirrors"),
                                    .state = asked->state,
                                    .progress = terminal_is_live(stderr)};
    source pinned;
    const char *checkout = path_join(a, scratch, "src");
    if (!source_resolve(&pinned, a, &request, err) || !source_checkout(&pinned, checkout, err)) {
        return false;
    }
    project_survey found = survey_project(a, checkout);
    if (!found.has_cuda || !found.recipe) {
        fprintf(stderr, "cusweep: warning: %s has no %s\n", pinned.url,
                found.recipe ? ".cu file" : "build files that cusweep knows");
    }
    *text = compose(a, &pinned, local ? relative_path(a, folder, local) : pinned.url, &found);
    return true;
}
