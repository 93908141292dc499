#include <unistd.h>

#include "base/file.h"
#include "cli/cli.h"
#include "driver/check.h"

static status conclude(const invocation *asked, const cell_refs *cells)
{
    size_t counts[VERDICT_COUNT] = {0}; /* of those that were run */
    size_t required[VERDICT_COUNT] = {0};
    json_t *rows = document_own(asked->a, json_array());
    EACH(c, cells) {
        verdict v = (*c)->result.stage == STAGE_GPU ? (*c)->result.verdict : VERDICT_PENDING;
        counts[v]++;
        required[v] += (*c)->need != NEED_NONE;
        json_t *row = bundle_cell_json(*c);
        json_object_set_new(row, "reused_from", json_null());
        json_array_append_new(rows, row);
    }
    if (option_wants_json(asked)) {
        document_print(stdout, document_own(asked->a, json_pack("{sO}", "cells", rows)));
    } else {
        printf("%zu pass, %zu fail, %zu error, %zu not run\n", counts[VERDICT_PASS],
               counts[VERDICT_FAIL], counts[VERDICT_ERROR], counts[VERDICT_PENDING]);
    }
    return required[VERDICT_FAIL] ? STATUS_FAILED
           : required[VERDICT_ERROR] || counts[VERDICT_PASS] + counts[VERDICT_FAIL] == 0
               ? STATUS_NO_ANSWER
               : STATUS_OK;
}

static bool save(bundle_content *content, const invocation *asked, error *err)
{
    const char *out = option_text(asked, OPTION_OUT);
    content->artifacts = !out || option_text(asked, OPTION_ARTIFACTS);
    EACH(c, &content->run->cells) {
        c->pack = cell_awaits_check(c) ? c->pack : NULL;
    }
    out = out ? out : asked->operands.items[0];
    if (!bundle_write(content, out, err)) {
        return false;
    }
    fprintf(stderr, "the results are in %s; `cusweep import` reads them\n", out);
    return true;
}

/* Found out now, and not after hours on the GPU. */
static bool can_save(const invocation *asked, error *err)
{
    const char *out = option_text(asked, OPTION_OUT);
    const char *path = out ? out : asked->operands.items[0];
    return (!path_is_folder(path) && access(path_parent(asked->a, path), W_OK) == 0) ||
           error_set(err, STATUS_USAGE,
                     "the results cannot be written to %s; name another file with --out", path);
}

static status check_bundle(const invocation *asked, error *err)
{
    const char *path = asked->operands.items[0];
    const char *root = folder_temporary(asked->a, err);
    bundle_content content;
    cell_refs awaiting;
    bool whole = false;
    return root && bundle_unpack(&content, asked->a, path, root, err) && can_save(asked, err) &&
                   check_bundle_cells(&awaiting, &whole, &asked->options, &content, path, err) &&
                   save(&content, asked, err) && whole
               ? conclude(asked, &awaiting)
               : err->status;
}

const command check_command = {
    .name = "check",
    .operands = "BUNDLE",
    .summary = "run a bundle's GPU checks on this host",
    .details =
        "Runs check.gpu for the cells of a bundle from `export --artifacts` that a GPU here fits, "
        "and\n"
        "writes the results back into it or, without the artifacts, to --out. `import` reads "
        "them.\n"
        "This runs the bundle's own command and programs: check only bundles that you trust.",
    .examples = "  cusweep check to-check.bundle\n"
                "  CUDA_VISIBLE_DEVICES=1 cusweep check to-check.bundle --out checked.bundle\n",
    .fewest = 1,
    .most = 1,
    .options =
        TAKES(OUT) | TAKES(ARTIFACTS) | TAKES(NO_SANDBOX) | TAKES(REQUIRE_SANDBOX) | TAKES(FORMAT),
    .run = check_bundle,
};
