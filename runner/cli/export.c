#include <stdio.h>

#include "bundle/bundle.h"
#include "cli/cli.h"
#include "store/parts.h"

static status export_run(const invocation *asked, error *err)
{
    const char *path = option_text(asked, OPTION_OUT);
    bundle_content content = {.root = option_state(asked),
                              .artifacts = option_text(asked, OPTION_ARTIFACTS)};
    if (!path) {
        error_describe(err, STATUS_USAGE, "export needs --out FILE, such as --out part.bundle");
        return err->status;
    }
    store *s = store_open(asked->a, content.root, false, err);
    content.store = s;
    content.run = s ? store_part(asked->a, s, option_number(asked, OPTION_RUN, 0), err) : NULL;
    if (!content.run) {
        return err->status;
    }
    size_t packs =
        content.artifacts ? bundle_find_packs(&content.run->cells, asked->a, content.root) : 0;
    packs -= bundle_withhold_revealing(&content);
    if (!bundle_write(&content, path, err)) {
        return err->status;
    }
    long run = content.run->number;
    if (content.artifacts && packs == 0) {
        fprintf(stderr,
                "cusweep: warning: run %ld has no kept build that awaits check.gpu, so the bundle "
                "has no artifacts\n",
                run);
    }
    fprintf(stderr, "exported run %ld of %s%s\n", run, content.run->name,
            packs == 0 ? ""
                       : text_format(asked->a, ", with %zu %s to check", packs,
                                     packs == 1 ? "cell" : "cells"));
    puts(path);
    return STATUS_OK;
}

const command export_command = {
    .name = "export",
    .operands = "",
    .summary = "write a run, with its logs, to one file",
    .details = "Writes a run as a bundle, with its kept files, which `import` reads on another "
               "machine. With\n"
               "--artifacts it also has the builds that await check.gpu, for `check` on a host "
               "with a GPU.",
    .examples = "  cusweep export --out part-2.bundle\n"
                "  cusweep export --run 12 --artifacts --out to-check.bundle\n",
    .options = TAKES(RUN) | TAKES(OUT) | TAKES(ARTIFACTS),
    .run = export_run,
};
