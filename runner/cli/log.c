#include <unistd.h>

#include "base/file.h"
#include "cli/show.h"
#include "store/masked.h"

static status show_log(const invocation *asked, error *err)
{
    arena *a = asked->a;
    const char *id = asked->operands.items[0];
    const run_record *run = NULL;
    const run_cell *row = show_cell_asked(&run, asked, 0, err);
    const char *log = row ? row->log : NULL;
    if (row && !log) {
        error_describe(err, STATUS_NO_ANSWER, "%s is pending in run %ld, so it has no log", id,
                       run->number);
    }
    const text_list secrets = masked_known(a, option_state(asked));
    const char *path =
        log ? masked_log(a, &secrets, path_join(a, option_state(asked), log), err) : NULL;
    return path && file_send(STDOUT_FILENO, path, err) ? STATUS_OK : err->status;
}

const command log_command = {
    .name = "log",
    .operands = "CELL",
    .summary = "print a cell's log",
    .details = "Prints the log of the build, probe or installation that decided a cell,\n"
               "by default in the latest run that decided it.",
    .examples = "  cusweep log gcc13-cuda12.9-sm_80 | less\n"
                "  cusweep log gcc13-cuda12.9-sm_80 --run 12\n",
    .fewest = 1,
    .most = 1,
    .options = TAKES(RUN) | TAKES(NAME),
    .run = show_log,
};
