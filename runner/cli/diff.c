#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "report/report.h"
#include "store/store.h"

enum {
    LONGEST_NUMBER = 6 /* more digits are the start of a commit */
};

static long find_run(store *s, const invocation *asked, size_t operand, error *err)
{
    const char *word = asked->operands.items[operand];
    size_t digits = strspn(word, "0123456789");
    long number = !word[digits] && digits <= LONGEST_NUMBER ? strtol(word, NULL, 10) : 0;
    return number > 0 ? number : store_run_at(s, option_text(asked, OPTION_NAME), word, err);
}

static run_record *read_compared(const invocation *asked, error *err)
{
    size_t given = asked->operands.count;
    store *s = store_open(asked->a, option_state(asked), false, err);
    long later = !s          ? 0
                 : given > 0 ? find_run(s, asked, given - 1, err)
                             : store_front_run(s, option_text(asked, OPTION_NAME), err);
    baseline since = {0};
    if (later > 0 && given == 2) {
        since.run = find_run(s, asked, 0, err);
    }
    bool found = later > 0 && (given < 2 || since.run > 0);
    return found ? store_read_derived(asked->a, s, later, since, err) : NULL;
}

static status show_diff(const invocation *asked, error *err)
{
    const run_record *run = read_compared(asked, err);
    if (!run) {
        return err->status;
    }

    if (option_wants_json(asked)) {
        document_print(stdout, report_diff(asked->a, run));
    } else {
        fputs(
            changes_text(asked->a, run, text_equal(option_text(asked, OPTION_FORMAT), "markdown")),
            stdout);
    }
    return run->changes.cells[CHANGE_REGRESSED].count > 0 ? STATUS_FAILED : STATUS_OK;
}

const command diff_command = {
    .name = "diff",
    .operands = "[[OLD] NEW]",
    .summary = "show what changed between two runs",
    .details =
        "Lists the cells that regressed, were fixed, are new or are gone, and what differs "
        "between\n"
        "the runs. Each is a number, or a tag or commit that was swept; by default they are the\n"
        "last two of the latest matrix file's own ref. Exits with 1 when a cell regressed.",
    .examples = "  cusweep diff\n"
                "  cusweep diff 12 15 --format json | jq -r '.regressed[]'\n"
                "  cusweep diff v1.1.0 v1.2.0 --format markdown\n",
    .most = 2,
    .options = TAKES(NAME) | TAKES(FORMAT),
    .formats = (const char *const[]){"table", "json", "markdown", NULL},
    .run = show_diff,
};
