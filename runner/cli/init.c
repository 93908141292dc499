#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "cli/cli.h"
#include "init/init.h"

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
    if (!init_compose(&text, &asked->options,
                      asked->operands.count > 0 ? asked->operands.items[0] : ".", folder,
                      !option_text(asked, OPTION_NO_TRY), err) ||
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
    .details =
        "Writes cusweep.yaml for a repository, URL or folder (default: this one). It tries the "
        "file in\n"
        "the sandbox with one toolchain, and mends it until the project's CUDA sources compile.",
    .examples = "  cusweep init\n"
                "  cusweep init https://example.org/fast-ops.git --out fast-ops.yaml\n"
                "  cusweep init ../fast-ops --out -\n",
    .most = 1,
    .options = TAKES(OUT) | TAKES(REF) | TAKES(NO_TRY),
    .run = init,
};
