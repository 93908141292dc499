#include "cli/cli.h"

static status refuse(const invocation *asked, error *err)
{
    (void)asked;
    error_describe(err, STATUS_USAGE, "diff is not built yet");
    return err->status;
}

const command diff_command = {.name = "diff",
                              .operands = "",
                              .summary = "not built yet",
                              .details = "",
                              .examples = "",
                              .run = refuse};
