#include "cli/cli.h"

static status refuse(const invocation *asked, error *err)
{
    (void)asked;
    error_describe(err, STATUS_USAGE, "import is not built yet");
    return err->status;
}

const command import_command = {.name = "import",
                                .operands = "",
                                .summary = "not built yet",
                                .details = "",
                                .examples = "",
                                .run = refuse};
