#include "cli/cli.h"

static status refuse(const invocation *asked, error *err)
{
    (void)asked;
    error_describe(err, STATUS_USAGE, "repro is not built yet");
    return err->status;
}

const command repro_command = {.name = "repro",
                               .operands = "",
                               .summary = "not built yet",
                               .details = "",
                               .examples = "",
                               .run = refuse};
