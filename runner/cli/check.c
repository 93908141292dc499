#include "cli/cli.h"

static status refuse(const invocation *asked, error *err)
{
    (void)asked;
    error_describe(err, STATUS_USAGE, "check is not built yet");
    return err->status;
}

const command check_command = {.name = "check",
                               .operands = "",
                               .summary = "not built yet",
                               .details = "",
                               .examples = "",
                               .run = refuse};
