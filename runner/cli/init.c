#include <ctype.h>
#include <string.h>

#include "base/document.h"
#include "base/file.h"
#include "base/version.h"
#include "cli/cli.h"
#include "cli/survey.h"
#include "report/report.h"
#include "source/source.h"
#include "toolchain/conda.h"
#include "toolchain/toolchain.h"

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

static bool describe_project(const char **text, const invocation *asked, const char *folder,
                             error *err)
{
    arena *a = asked->a;
    const char *given = asked->operands.count > 0 ? asked->operands.items[0] : ".";
    bool remote = strchr(given, ':') && !path_exists(given);
    const char *local = remote ? NULL : path_real(a, given);
    const char *scratch = folder_temporary(a, err);
    if (!scratch) {
        return false;
    }
    const source_request request = {.url = remote  ? given
                                           : local ? local
                                                   : path_absolute(a, NULL, given),
                                    .ref = option_text(asked, OPTION_REF),
                                    .subdir = "",
                                    .token = asked->token,
                                    .mirrors = path_join(a, scratch, "mirrors"),
                                    .state = option_state(asked),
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

static status init(const invocation *asked, error *err)
{
    arena *a = asked->a;
    const char *out = option_text(asked, OPTION_OUT);
    out = out ? out : "cusweep.yaml";
    bool piped = text_equal(out, "-");
    const char *folder = path_real(a, path_parent(a, out));
    if (!folder || (!piped && path_exists(out))) {
        error_describe(err, STATUS_USAGE,
                       "%s %s; name another file with --out, or print it with --out -", out,
                       folder ? "exists already" : "is in a folder that does not exist");
        return err->status;
    }
    const char *text = NULL;
    if (!describe_project(&text, asked, folder, err) ||
        (!piped && !file_write(out, text, strlen(text), err))) {
        return err->status;
    }
    fputs(text, stdout);
    fflush(stdout);
    if (!piped) {
        fprintf(stderr, "\nwrote %s; sweep it with: cusweep run %s\n", out, text_quote(a, out));
    }
    return STATUS_OK;
}

const command init_command = {
    .name = "init",
    .operands = "[SOURCE]",
    .summary = "write a matrix file that fits a project",
    .details = "Looks at a repository, URL or folder (default: this one), and writes cusweep.yaml "
               "with its\n"
               "recipe, the CUDA libraries that it needs, and a small matrix to start from.",
    .examples = "  cusweep init\n"
                "  cusweep init https://example.org/fast-ops.git --out fast-ops.yaml\n"
                "  cusweep init ../fast-ops --out -\n",
    .most = 1,
    .options = TAKES(OUT) | TAKES(REF),
    .run = init,
};
