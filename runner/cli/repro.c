#include "driver/repro.h"
#include "cli/show.h"

static status print_script(const invocation *asked, const repro_case *c, error *err)
{
    const char *script = repro_script(asked->a, c, err);
    if (!script) {
        return err->status;
    }
    fputs(script, stdout);
    if (c->order.source.url[0] == '/') {
        fprintf(stderr,
                "cusweep: note: the source is %s; on another machine, set REPRO_SOURCE to where it "
                "is\n",
                c->order.source.url);
    }
    return STATUS_OK;
}

static status reproduce(const invocation *asked, error *err)
{
    bool script = option_text(asked, OPTION_SCRIPT);
    if (script && option_text(asked, OPTION_OUT)) {
        error_describe(err, STATUS_USAGE,
                       "--out is the shell's folder; to save the script, use `> repro.sh`");
        return err->status;
    }
    const run_record *run = NULL;
    const run_cell *row = show_cell_asked(&run, asked, 0, err);
    kept_run kept;
    if (!row || !repro_recall(&kept, &asked->options, run, row->id,
                              asked->operands.count > 1 ? asked->operands.items[1] : NULL, err)) {
        return err->status;
    }
    kept_recall_secrets(&kept);
    repro_case c = repro_case_of(asked->a, run, row, &kept);
    return script ? print_script(asked, &c, err)
                  : repro_open_shell(&asked->options, run, &c, kept.sandboxed,
                                     option_text(asked, OPTION_OUT), err);
}

const command repro_command = {
    .name = "repro",
    .operands = "CELL [MATRIX]",
    .summary = "open a shell in a cell's checkout and toolchain",
    .details =
        "Opens a shell in a fresh checkout, with the cell's compilers and variables; there,\n"
        "`" REPRO_BUILD_COMMAND "` runs the recipe. By default the cell is of the latest run that\n"
        "decided it. MATRIX gives the recipe for a run that was imported or did not keep its own.",
    .examples = "  cusweep repro gcc13-cuda12.9-sm_80\n"
                "  echo " REPRO_BUILD_COMMAND " | cusweep repro gcc13-cuda12.9-sm_80 --run 12\n"
                "  cusweep repro gcc13-cuda12.9-sm_80 --script > repro.sh\n",
    .fewest = 1,
    .most = 2,
    .options = TAKES(RUN) | TAKES(NAME) | TAKES(SCRIPT) | TAKES(OUT) | TAKES(NO_SANDBOX),
    .helps = {[OPTION_OUT] = "work in this new folder, and keep it",
              [OPTION_RUN] = "that run (default: the latest that decided the cell)"},
    .run = reproduce,
};
