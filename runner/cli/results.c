#include "cli/show.h"

static status show_results(const invocation *asked, error *err)
{
    const json_t *run = show_read_asked(asked, err);
    if (!run) {
        return err->status;
    }
    show_run(asked, run);
    return STATUS_OK;
}

const command results_command = {
    .name = "results",
    .operands = "",
    .summary = "show a run's grid and findings",
    .details = "Shows the grid of a run, also of one that is interrupted or still going.",
    .examples =
        "  cusweep results\n"
        "  cusweep results --name nightly --format markdown >> release-notes.md\n"
        "  cusweep results --format junit > cusweep.xml\n"
        "  cusweep results --run 12 --format json | jq '.cells[] | select(.verdict == \"fail\")'\n",
    .options = TAKES(RUN) | TAKES(NAME) | TAKES(FORMAT),
    .formats = show_formats,
    .run = show_results,
};
