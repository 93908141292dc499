#include "bundle/merge.h"
#include "cli/cli.h"
#include "driver/load.h"
#include "report/report.h"
#include "site/site.h"

static bool merge_files(merge_result *out, merge_target *to, const invocation *asked, error *err)
{
    batch files;
    /* A bundle that is refused leaves not even a new state folder. */
    if (!batch_survey(&files, asked->a, &asked->operands, err) ||
        !state_claim(&asked->options, err)) {
        return false;
    }
    to->state = option_state(asked);
    to->store = store_open(asked->a, to->state, true, err);
    return to->store && merge_batch(out, asked->a, to, &files, err);
}

static void tell(arena *a, const merge_result *merged)
{
    fprintf(stderr, "run %ld: %s\n", merged->run,
            merged->changed == 0 ? "nothing new"
                                 : text_format(a, "%zu %s imported", merged->changed,
                                               merged->changed == 1 ? "cell" : "cells"));
    if (merged->missing.count > 0) {
        fprintf(stderr, "still missing: %s %s\n", merged->missing.count == 1 ? "shard" : "shards",
                text_list_join(a, &merged->missing, ", "));
    }
}

/* In an arena of its own, because the page reads a run again. */
static bool print_run(store *s, const merge_result *merged, const invocation *asked, error *err)
{
    SCOPED_ARENA(a);
    const run_record *results = store_read_derived(a, s, merged->run, (baseline){0}, err);
    if (results) {
        tell(a, merged);
        report_print(stdout, results, option_text(asked, OPTION_FORMAT));
        fflush(stdout);
    }
    return results;
}

static status import_files(const invocation *asked, error *err)
{
    merge_target to = {.allow_new = option_text(asked, OPTION_ALLOW_NEW)};
    merge_result merged;
    if (!merge_files(&merged, &to, asked, err) || !print_run(to.store, &merged, asked, err)) {
        return err->status;
    }
    if (!site_renew(to.store, NULL, to.state, err)) {
        return STATUS_NO_ANSWER;
    }
    fprintf(stderr, "page: %s/site/index.html\n", to.state);
    return STATUS_OK;
}

const command import_command = {
    .name = "import",
    .operands = "FILE...",
    .summary = "merge exported runs, shards and GPU checks into this state",
    .details =
        "Merges the bundles into one run, prints its grid, and writes the page. Shards may come in "
        "any\n"
        "order, also in separate commands. Nothing in a bundle is run. It exits with 0 whatever\n"
        "the verdicts are; `gate` judges them.",
    .examples = "  cusweep import part-*.bundle\n"
                "  cusweep import checked.bundle --format json\n",
    .fewest = 1,
    .most = SIZE_MAX,
    .options = TAKES(FORMAT) | TAKES(WAIT) | TAKES(ALLOW_NEW),
    .formats = report_formats,
    .run = import_files,
};
