/* A build as a script. Its variables and steps come from the code that a sweep uses, given a
 * workspace whose paths are shell variables. */
#include <string.h>
#include <unistd.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/masker.h"
#include "matrix/conceal.h"
#include "report/escape.h"
#include "repro/repro.h"
#include "repro/steps.h"
#include "shim/command_line.h"
#include "toolchain/pip.h"

enum {
    JOBS = 2 /* the reader's machine may be small */
};

typedef struct {
    arena *a;
    const repro_case *c;
    build_order order;
    text_list credentials; /* the variables that stand for them */
    buffer text;
} writer;

static void add_call(writer *w, const char *function, text_list arguments)
{
    buffer_print(w->a, &w->text, "%s %s", function, steps_line(w->a, &arguments));
}

#define WORDS(...)                                                                                 \
    ((text_list){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__}))})

/* As exact as the run knows it; "" for any. */
static const char *version_of(const repro_case *c, const char *tool)
{
    const char *version = pairs_get(&c->row->resolved, tool);
    version =
        version
            ? version
            : compiler_version(pairs_get(&c->row->axes, text_equal(tool, "clang") ? "gcc" : tool));
    return version && version_precision(version) > 0 ? version : "";
}

/* The image that one of the cell's toolchains names, or NULL. */
static const char *image_of(arena *a, const repro_case *c)
{
    const char *image = NULL;
    for (size_t i = 0; !image && i < c->grid.axes.count; i++) {
        toolchain_request request =
            i == AXIS_GCC ? compiler_request_for(&c->matrix.pins, c->grid.items->values[i])
                          : toolchain_request_for(&c->matrix.pins, c->grid.axes.items[i],
                                                  c->grid.items->values[i]);
        image = repro_as_it_was(a, c, request).image;
    }
    return image;
}

static toolset tools_of(arena *a, const repro_case *c)
{
    const char *host = compiler_kind(c->row->id);
    toolset tools = {
        .gcc = {.kind = host, .version = version_of(c, host)},
        .cuda = {.kind = "cuda", .version = version_of(c, "cuda"), .image = image_of(a, c)}};
    if (text_equal(c->order.build.recipe, "torch") || text_list_has(&c->grid.axes, "torch")) {
        tools.torch =
            (toolchain){.kind = "torch",
                        .version = version_of(c, "torch"),
                        .python = version_of(c, "python"),
                        .cuda = version_of(c, "torch_cuda"),
                        .program = STEPS_VARIABLE("python_bin") "/" STEPS_VARIABLE("python_name"),
                        .cmake_prefix = STEPS_VARIABLE("torch_cmake")};
    }
    if (c->order.build.packages.count + c->order.build.pip.count > 0) {
        tools.packages = (toolchain){.kind = "packages", .root = STEPS_VARIABLE("packages")};
    }
    return tools;
}

static void add_comment(writer *w, const char *text)
{
    buffer_print(w->a, &w->text, "# %s\n", escape_line(w->a, masker_text(w->a, NULL, text)));
}

static void add_heading(writer *w)
{
    arena *a = w->a;
    const run_cell *row = w->c->row;
    const char *why = cause_name(row->result.cause);
    buffer_print(a, &w->text, "#!/bin/sh\n");
    add_comment(w, text_format(a, "Builds the cell %s, whose verdict was: %s", w->order.cell,
                               verdict_name(row->result.verdict)));
    if (why) {
        add_comment(w, text_format(a, "  %s: %s", why, row->result.evidence));
    }
}

static void add_part(writer *w, const char *name)
{
    /* Its first line is for linting it alone. */
    buffer_print(w->a, &w->text, "%s", strchr(asset_text(name), '\n') + 1);
}

/* The variables that the build takes from whoever runs the script. */
static text_list passed_names(const writer *w)
{
    text_list passed = {0};
    text_list_merge(w->a, &passed, &w->credentials);
    text_list_merge(w->a, &passed, &w->order.build.secrets);
    text_list_merge(w->a, &passed, &w->order.build.pass_env);
    return passed;
}

static void add_image(writer *w)
{
    text_list words = {0};
    text_list passed = passed_names(w);
    text_list_add_all(w->a, &words, w->order.tools.cuda.image,
                      w->order.build.network ? "host" : "none", NULL);
    text_list_extend(w->a, &words, &passed);
    add_call(w, "in_image", words);
}

static void add_set_up(writer *w)
{
    arena *a = w->a;
    const source *from = &w->order.source;
    const toolset *tools = &w->order.tools;
    buffer_print(a, &w->text, "\n# The cell.\n\n");
    for (size_t i = 0; i < w->credentials.count; i++) {
        add_call(w, "need_variable", WORDS(w->credentials.items[i]));
    }
    add_call(w, "make_folder", WORDS(STEPS_VARIABLE("1:-")));
    if ((from->kind == SOURCE_COMMIT)) {
        text_list words = {0};
        text_list_add_all(a, &words, from->url, from->commit, NULL);
        text_list_extend(a, &words, &w->c->matrix.skip_submodules);
        add_call(w, "get_commit", words);
    } else {
        add_call(w, "get_files", WORDS(from->url, from->subdir));
    }
    if (tools->cuda.image) {
        add_image(w);
    }
    add_call(w, text_format(a, "get_%s", tools->gcc.kind), WORDS(tools->gcc.version));
    add_call(w, "get_cuda", WORDS(tools->cuda.version));
    const char *index = toolchain_request_for(&w->c->matrix.pins, "torch", "").index;
    if (torch_is_from_pip(pairs_get(&w->c->row->axes, "torch"))) {
        index = index ? index : pip_torch_index(a, tools->torch.version);
        add_call(w, "get_pip_torch",
                 WORDS(tools->torch.version, index, version_cut(a, tools->torch.python, 2)));
    }
    if (tools->torch.kind) {
        add_call(w, "get_torch",
                 WORDS(version_cut(a, tools->torch.version, 3), tools->torch.cuda,
                       version_cut(a, tools->torch.python, 2)));
    }
    if (!tools->cuda.image && (tools->packages.kind || tools->torch.kind)) {
        add_call(w, "get_packages", w->order.build.packages);
    }
    if (w->order.build.pip.count > 0) {
        text_list words = {0};
        text_list_add(a, &words, index ? index : "");
        text_list_extend(a, &words, &w->order.build.pip);
        add_call(w, "get_requirements", words);
    }
    text_list all = nvcc_line_target_flags(a, &(nvcc_line){0}, w->order.target);
    text_list one = nvcc_line_target_flags(a, &(nvcc_line){.one_target = true}, w->order.target);
    add_call(w, "make_toolkit",
             WORDS(text_list_join(a, &all, " "), one.items[0],
                   w->order.build.force_targets ? "force" : "keep"));
}

static void add_variables(writer *w, const workspace *space)
{
    arena *a = w->a;
    text_list passed = passed_names(w);
    buffer_print(a, &w->text, "\n");
    /* A container has the image's variables, which a build keeps. */
    if (!w->order.tools.cuda.image) {
        buffer_print(a, &w->text, "%s",
                     passed.count > 0 ? "# The build takes these from you.\n" : "");
        add_call(w, "forget_variables_except", passed.count > 0 ? passed : WORDS("PATH"));
    }
    text_list env = workspace_environment(space, false);
    for (size_t i = 0; i < env.count; i++) {
        const char *value = strchr(env.items[i], '=') + 1;
        buffer_print(a, &w->text, "export %.*s%s\n", (int)(value - env.items[i]), env.items[i],
                     steps_quote(a, value));
    }
}

static bool add_helpers(writer *w, const char *folder, error *err)
{
    text_list names = folder_list(w->a, folder);
    for (size_t i = 0; i < names.count; i++) {
        const char *text = file_read(w->a, NULL, path_join(w->a, folder, names.items[i]), err);
        if (!text) {
            return false;
        }
        buffer_print(w->a, &w->text, "\ncat >\"$work/%s\" <<'END_OF_FILE'\n%sEND_OF_FILE\n",
                     names.items[i], text);
    }
    return true;
}

static bool add_build(writer *w, const char *folder, error *err)
{
    workspace space = workspace_at(w->a, &w->order, folder);
    space.inside = STEPS_VARIABLE("work");
    add_variables(w, &space);
    const char *steps = steps_text(&space, err);
    if (!steps || !add_helpers(w, folder, err)) {
        return false;
    }
    buffer_print(w->a, &w->text, "\ntrap - EXIT\n%s", steps);
    return true;
}

/* Puts a shell variable in the place of each. An earlier release kept its recipe unconcealed. */
static text_list take_credentials(arena *a, matrix_build *build)
{
    build->check_gpu = NULL;
    conceal_build(a, build);
    text_list names = conceal_names(a, build);
    json_t *variables = document_own(a, json_object());
    for (size_t i = 0; i < names.count; i++) {
        document_set_text(variables, names.items[i],
                          text_format(a, STEPS_VARIABLE("%s"), names.items[i]));
    }
    *build = conceal_fill(a, *build, variables);
    return names;
}

const char *repro_script(arena *a, const repro_case *c, error *err)
{
    writer w = {.a = a, .c = c, .order = c->order};
    w.order.tools = tools_of(a, c);
    w.order.jobs = JOBS;
    w.credentials = take_credentials(a, &w.order.build);
    const char *temporary = folder_temporary(a, err);
    const char *folder = temporary ? path_join(a, temporary, REPRO_WORKSPACE) : NULL;
    add_heading(&w);
    add_part(&w, "runner/repro/common.sh");
    add_part(&w, "runner/repro/compilers.sh");
    if (w.order.tools.torch.kind || w.order.tools.packages.kind) {
        add_part(&w, "runner/repro/packages.sh");
    }
    if (w.order.tools.cuda.image) {
        add_part(&w, "runner/repro/image.sh");
    }
    add_set_up(&w);
    /* Nothing of this user's variables may get into it. */
    char **own = environ;
    environ = (char *[]){
        "PATH=" STEPS_VARIABLE("PATH"),
        w.order.tools.cuda.image ? "LD_LIBRARY_PATH=" STEPS_VARIABLE("image_libraries") : NULL,
        NULL};
    bool whole = folder && folder_make(folder, err) && add_build(&w, folder, err);
    environ = own;
    return whole ? w.text.data : NULL;
}
