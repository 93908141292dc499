#include "base/file.h"
#include "cli/launch.h"
#include "cli/show.h"
#include "cli/state.h"

static status run(const invocation *asked, error *err)
{
    arena *a = asked->a;
    loaded file;
    source pinned;
    sweep s;
    if (!load_matrix(&file, asked, asked->operands.items[0], true, err) ||
        !state_claim(asked, err) || !launch_prepare(&s, asked, &file, err) ||
        !load_source(&pinned, asked, &file.matrix, err)) {
        return err->status;
    }
    s.source = &pinned;
    const json_t *results =
        launch_sweep(&s, asked, RUN_SWEEP, err) ? show_read(a, s.store, s.run, err) : NULL;
    if (!results) {
        return err->status;
    }
    fputc('\n', stderr);
    show_run(asked, results);
    fflush(stdout);
    const char *site = path_join(a, s.state, "site");
    if (!show_site(s.store, results, s.state, site, err)) {
        return STATUS_NO_ANSWER;
    }
    fprintf(stderr, "page: %s/index.html\n", site);
    return report_status(results);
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
                "  cusweep run nightly.yaml --worktree --only '*-sm_90' --format json\n",
    .fewest = 1,
    .most = 1,
    .options = TAKES(REF) | TAKES(WORKTREE) | TAKES(ONLY) | TAKES(JOBS) | TAKES(ISOLATE) |
               TAKES(REBUILD) | TAKES(FAIL_FAST) | TAKES(NO_SANDBOX) | TAKES(FORMAT) |
               TAKES(RETRY_FAILED) | TAKES(BISECT) | TAKES(NO_NOTIFY) | TAKES(WAIT) | TAKES(SHARD) |
               TAKES(EXECUTOR) | TAKES(REQUIRE_SANDBOX),
    .formats = show_formats,
    .run = run,
};
