#include "cli/cli.h"

static status refuse(const invocation *asked, error *err)
{
    (void)asked;
    error_describe(err, STATUS_USAGE, "gc is not built yet");
    return err->status;
}

const command gc_command = {.name = "gc",
                            .operands = "",
                            .summary = "not built yet",
                            .details = "",
                            .examples = "",
                            .run = refuse};
