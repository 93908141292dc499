#include "cli/cli.h"

static status refuse(const invocation *asked, error *err)
{
    (void)asked;
    error_describe(err, STATUS_USAGE, "bisect is not built yet");
    return err->status;
}

const command bisect_command = {.name = "bisect",
                                .operands = "",
                                .summary = "not built yet",
                                .details = "",
                                .examples = "",
                                .run = refuse};
