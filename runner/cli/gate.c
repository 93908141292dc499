#include "cli/cli.h"

static status refuse(const invocation *asked, error *err)
{
    (void)asked;
    error_describe(err, STATUS_USAGE, "gate is not built yet");
    return err->status;
}

const command gate_command = {.name = "gate",
                              .operands = "",
                              .summary = "not built yet",
                              .details = "",
                              .examples = "",
                              .run = refuse};
