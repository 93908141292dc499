#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "cli/cli.h"
#include "init/init.h"
#include "init/workflow.h"

static bool write_matrix(const invocation *asked, const char *out, const char *folder, error *err)
{
    bool piped = text_equal(out, "-");
    const char *text = NULL;
    const init_leave leave = option_text(asked, OPTION_NO_TRY)  ? INIT_READS
                             : option_text(asked, OPTION_FETCH) ? INIT_FETCHES
                                                                : INIT_TRIES;
    if (!init_compose(&text, &asked->options,
                      asked->operands.count > 0 ? asked->operands.items[0] : ".", folder, leave,
                      err) ||
        (!piped && !file_write(out, text, strlen(text), err))) {
        return false;
    }
    fputs(text, stdout);
    fflush(stdout);
    if (!piped) {
        fprintf(stderr, "\nwrote %s; sweep it with: cusweep run %s\n", out,
                text_quote(asked->a, out));
    }
    return true;
}

static bool write_workflow(arena *a, const pairs *files, error *err)
{
    EACH(file, files) {
        if (!folder_make(path_parent(a, file->name), err) ||
            !file_write(file->name, file->value, strlen(file->value), err)) {
            return false;
        }
        fprintf(stderr, "wrote %s%s\n", file->name,
                strstr(file->name, "/.gitlab/")
                    ? "; name it under `include:` in your .gitlab-ci.yml"
                    : "");
    }
    fputs(files->count > 0
              ? "Put the address of cusweep's archive in the project's CI variable CUSWEEP_URL.\n"
              : "",
          stderr);
    return true;
}

static status init(const invocation *asked, error *err)
{
    arena *a = asked->a;
    const char *service = option_text(asked, OPTION_CI);
    const char *out = option_text(asked, OPTION_OUT);
    out = out ? out : "cusweep.yaml";
    bool piped = text_equal(out, "-");
    bool there = !piped && path_exists(out);
    const char *folder = path_real(a, path_parent(a, out));
    if (service && piped) {
        error_describe(err, STATUS_USAGE,
                       "a workflow needs a matrix file, so --ci takes no --out -");
        return err->status;
    }
    if (option_text(asked, OPTION_NO_TRY) && option_text(asked, OPTION_FETCH)) {
        error_describe(
            err, STATUS_USAGE,
            "--fetch runs the project's code, and --no-try forbids that; give one of them");
        return err->status;
    }
    if (!folder || (there && !service)) {
        error_describe(err, STATUS_USAGE,
                       "%s %s; name another file with --out, or print it with --out -", out,
                       folder ? "exists already" : "is in a folder that does not exist");
        return err->status;
    }
    pairs files = {0};
    bool written = (!service || workflow_compose(&files, a, service, out, err)) &&
                   (there || write_matrix(asked, out, folder, err)) &&
                   write_workflow(a, &files, err);
    return written ? STATUS_OK : err->status;
}

const command init_command = {
    .name = "init",
    .operands = "[SOURCE]",
    .summary = "write a matrix file that fits a project",
    .details =
        "Writes cusweep.yaml for a repository, URL or folder (default: this one). It tries the "
        "file in\n"
        "the sandbox with one toolchain, and mends it until the project's CUDA sources compile.",
    .examples = "  cusweep init\n"
                "  cusweep init --ci github      also for a cusweep.yaml that is there\n"
                "  cusweep init https://example.org/fast-ops.git --out fast-ops.yaml\n"
                "  cusweep init ../fast-ops --out -\n",
    .most = 1,
    .options = TAKES(OUT) | TAKES(REF) | TAKES(NO_TRY) | TAKES(FETCH) | TAKES(CI),
    .run = init,
};
