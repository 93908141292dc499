#include "cli/cli.h"

static status refuse(const invocation *asked, error *err)
{
    (void)asked;
    error_describe(err, STATUS_USAGE, "export is not built yet");
    return err->status;
}

const command export_command = {.name = "export",
                                .operands = "",
                                .summary = "not built yet",
                                .details = "",
                                .examples = "",
                                .run = refuse};
