#include "report/kernels.h"
#include "cli/show.h"
#include "store/kernels.h"

static bool read_kernels(cell_kernels *out, const invocation *asked, size_t operand, error *err)
{
    const run_record *run = NULL;
    const run_cell *c = show_cell_asked(&run, asked, operand, err);
    store *s = c ? store_open(asked->a, option_state(asked), false, err) : NULL;
    const char *table = NULL;
    if (!s || !store_read_kernels(&table, asked->a, s, c->result.kernels, err)) {
        return false;
    }
    *out = (cell_kernels){c, kernels_from_table(asked->a, table)};
    return table || error_set(err, STATUS_NO_ANSWER, "%s has no record of kernels in run %ld: %s",
                              c->id, run->number,
                              c->result.verdict == VERDICT_PASS
                                  ? "an earlier cusweep built it; sweep it again"
                                  : text_format(asked->a, "it is %s, and only a pass has one",
                                                verdict_name(c->result.verdict)));
}

static status show_kernels(const invocation *asked, error *err)
{
    cell_kernels one;
    cell_kernels other;
    if (!read_kernels(&one, asked, 0, err)) {
        return err->status;
    }
    if (asked->operands.count == 1) {
        report_kernels(stdout, &one, option_wants_json(asked));
    } else if (read_kernels(&other, asked, 1, err)) {
        report_kernels_compared(stdout, &one, &other, option_wants_json(asked));
    } else {
        return err->status;
    }
    return STATUS_OK;
}

const command kernels_command = {
    .name = "kernels",
    .operands = "CELL [OTHER]",
    .summary = "list a cell's kernels, or compare two cells'",
    .details = "Lists each kernel's registers, and its bytes of spills, stack, static shared "
               "memory and code.\n"
               "With OTHER, shows how each changes from CELL to that.",
    .examples = "  cusweep kernels gcc13-cuda12.6-sm_80\n"
                "  cusweep kernels gcc13-cuda12.6-sm_80 gcc13-cuda13.0-sm_80 --format json\n",
    .fewest = 1,
    .most = 2,
    .options = TAKES(RUN) | TAKES(NAME) | TAKES(FORMAT),
    .run = show_kernels,
};
