#include "base/file.h"
#include "cli/cli.h"
#include "driver/against.h"
#include "driver/launch.h"
#include "driver/notify.h"
#include "report/report.h"
#include "site/site.h"

/* Prints the run, writes the site, and tells of the run even if the site could not be written. */
static status conclude(const sweep *s, const invocation *asked, error *err)
{
    SCOPED_ARENA(a);
    run_record *results = store_read_derived(a, s->store, s->run, (baseline){0}, err);
    if (!results) {
        return STATUS_NO_ANSWER;
    }
    fputc('\n', stderr);
    report_print(stdout, results, option_text(asked, OPTION_FORMAT));
    fflush(stdout);
    if (s->matrix->build.draft && results->summary.counts[VERDICT_PASS] > 0) {
        fputs("A cell passes, so take `draft: true` out of the matrix file: a commit that breaks a "
              "build script then gives `fail`.\n",
              stderr);
    }
    const char *site = path_join(a, s->state, "site");
    bool published = site_renew(s->store, results, s->state, err);
    if (published) {
        fprintf(stderr, "page: %s/%s\n", site, site_page_of(a, results));
    }
    bool told = news_tell(s, &asked->options, results, a, site, err);
    return published && told ? results->summary.status : STATUS_NO_ANSWER;
}

static status run(const invocation *asked, error *err)
{
    loaded file;
    source pinned;
    sweep s;
    const run_options *options = &asked->options;
    if (options->against && options->fail_fast) {
        error_describe(err, STATUS_USAGE,
                       "--fail-fast could stop at a failure that the base has too, so --against "
                       "does not take it");
        return err->status;
    }
    if (!load_matrix(&file, options, asked->operands.items[0], true, err) ||
        !state_claim(options, err) || !launch_prepare(&s, options, &file, err) ||
        !load_source(&pinned, options, &file.matrix, err)) {
        return err->status;
    }
    s.source = &pinned;
    source base;
    bool swept = (!options->against || against_prepare(&base, &s, options, err)) &&
                 launch_sweep(&s, options, SWEEP_WHOLE, err) &&
                 (!options->against || against_decide(&base, &s, options, err)) &&
                 news_trace(&s, options, err);
    return swept ? conclude(&s, asked, err) : err->status;
}

const command run_command = {
    .name = "run",
    .operands = "MATRIX",
    .summary = "sweep a matrix, then print the grid and write the page",
    .details =
        "Builds the cells of a matrix file, proves each pass, and writes STATE/site/index.html.\n"
        "Missing toolchains are installed. The same command resumes an interrupted run.",
    .examples = "  cusweep run nightly.yaml\n"
                "  cusweep run nightly.yaml --ref v1.2.0 --only 'gcc=>=12,cuda=12.9'\n"
                "  cusweep run nightly.yaml --budget 20m\n"
                "  cusweep run nightly.yaml --ref my-branch --against main --format markdown\n"
                "  cusweep run nightly.yaml --worktree --only '*-sm_90' --format json\n",
    .fewest = 1,
    .most = 1,
    .options = TAKES(REF) | TAKES(WORKTREE) | TAKES(ONLY) | TAKES(JOBS) | TAKES(ISOLATE) |
               TAKES(REBUILD) | TAKES(FAIL_FAST) | TAKES(NO_SANDBOX) | TAKES(FORMAT) |
               TAKES(RETRY_FAILED) | TAKES(BISECT) | TAKES(NO_NOTIFY) | TAKES(WAIT) | TAKES(SHARD) |
               TAKES(BUDGET) | TAKES(SAMPLE) | TAKES(EXECUTOR) | TAKES(REQUIRE_SANDBOX) |
               TAKES(AGAINST),
    .helps = {[OPTION_AGAINST] = "fail only for what passes at this base, or is new"},
    .formats = report_formats,
    .run = run,
};
