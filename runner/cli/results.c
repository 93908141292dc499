#include "cli/show.h"
#include "report/report.h"

static status show_results(const invocation *asked, error *err)
{
    const run_record *run = show_read_asked(asked, err);
    if (!run) {
        return err->status;
    }
    report_print(stdout, run, option_text(asked, OPTION_FORMAT));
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
    .formats = report_formats,
    .run = show_results,
};
