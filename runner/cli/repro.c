#include "repro/repro.h"
#include "base/file.h"
#include "base/masker.h"
#include "build/sandbox.h"
#include "build/secrets.h"
#include "cli/load.h"
#include "cli/show.h"
#include "report/escape.h"
#include "toolchain/shelf.h"

static bool has_cell(const grid *g, const char *id)
{
    for (size_t i = 0; i < g->count; i++) {
        if (text_equal(g->items[i].id, id)) {
            return true;
        }
    }
    return false;
}

/* The run's source, and the file's keys. */
static bool from_matrix(kept_run *out, const invocation *asked, const source *origin, error *err)
{
    arena *a = asked->a;
    const char *path = asked->operands.items[1];
    loaded file;
    if (!load_matrix(&file, asked, path, false, err)) {
        return false;
    }
    if (!has_cell(&file.grid, asked->operands.items[0])) {
        return error_set(err, STATUS_USAGE, "%s has no cell %s; name the file that the run had",
                         path, asked->operands.items[0]);
    }
    invocation pinning = *asked;

    file.matrix.ref = origin->kind == SOURCE_COMMIT ? origin->commit : NULL;
    if (origin->kind == SOURCE_WORKTREE) {
        text_list_add(a, &pinning.given[OPTION_WORKTREE], "");
    }
    if (!load_source(&out->source, &pinning, &file.matrix, err)) {
        return false;
    }
    if (!text_equal(out->source.tree, origin->tree)) {
        fprintf(stderr,
                "cusweep: warning: the files of %s are no longer those that the run built\n",
                out->source.url);
    }
    *out = kept_of(&out->source, &file.matrix, true);
    return true;
}

static bool recall_run(kept_run *out, const invocation *asked, const run_record *run, error *err)
{
    const source *origin = &run->source;
    long number = run->number;
    if (asked->operands.count > 1) {
        return from_matrix(out, asked, origin, err);
    }
    return (kept_read(out, asked->a, option_state(asked), number) &&
            text_equal(out->source.tree, origin->tree)) ||
           error_set(
               err, STATUS_USAGE,
               "run %ld %s, so its recipe is not here; name its matrix file: cusweep repro %s "
               "MATRIX --run %ld",
               number, run->imported ? "was imported" : "was made by an older cusweep",
               text_quote(asked->a, asked->operands.items[0]), number);
}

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

/* Not below STATE/work, which a sweep may clear meanwhile. */
static const char *choose_folder(const invocation *asked, error *err)
{
    arena *a = asked->a;
    const char *out = option_text(asked, OPTION_OUT);
    if (out && (folder_list(a, out).count > 0 || (path_exists(out) && !path_is_folder(out)))) {
        error_describe(err, STATUS_USAGE, "%s is no empty folder; give --out a new one", out);
        return NULL;
    }
    const char *folder = !out ? folder_temporary(a, err) : folder_make(out, err) ? out : NULL;
    return folder ? path_join(a, path_real(a, folder), REPRO_WORKSPACE) : NULL;
}

static void introduce(const invocation *asked, const run_record *run, const repro_case *c,
                      const char *folder)
{
    arena *a = asked->a;
    const char *evidence = c->row->result.evidence;
    fprintf(stderr, "%s of run %ld, %s: %s\n", c->order.cell, run->number,
            escape_line(a, source_revision(a, &run->source)), verdict_name(c->row->result.verdict));
    if (evidence) {
        fprintf(stderr, "    %s\n", escape_line(a, evidence));
    }
    if (c->order.tools.cuda.image) {
        fprintf(stderr, "This shell is in a container of %s.\n",
                escape_line(a, c->order.tools.cuda.image));
    }
    fprintf(stderr,
            "`" REPRO_BUILD_COMMAND "` runs the recipe; nvcc, gcc and g++ are the cell's.\n"
            "The checkout is in %s/src%s.\n",
            folder, option_text(asked, OPTION_OUT) ? "" : ", until you exit; --out DIR keeps one");
}

static status open_shell(const invocation *asked, const run_record *run, repro_case *c,
                         bool sandboxed, error *err)
{
    arena *a = asked->a;
    text_list warnings = {0};
    shelf_hold(a);
    const char *folder = choose_folder(asked, err);
    if (!folder || !repro_provide(c, &warnings, a, err)) {
        return err->status;
    }
    /* A container takes the place of the sandbox. */
    bool contained = c->order.tools.cuda.image;
    bool declined = option_text(asked, OPTION_NO_SANDBOX);
    if (!contained && !declined && sandboxed) {
        c->order.sandbox = sandbox_require(a, err);
        if (!c->order.sandbox) {
            return err->status;
        }
    } else if (!contained && !declined) {
        text_list_add(a, &warnings, "this shell has no sandbox, since the run had none");
    }
    c->order.state = option_state(asked);
    text_list missing = {0};
    c->order.build.check_gpu = NULL;
    c->order.build = secrets_reveal(a, &c->order.build, &missing);
    for (size_t i = 0; i < missing.count; i++) {
        text_list_add(a, &warnings,
                      text_format(a,
                                  "the run's matrix file no longer has the credential %s, so this "
                                  "shell has " SECRET_MASK
                                  " for it; name the file after the cell, or set " SECRETS_PREFIX
                                  "%s",
                                  missing.items[i], missing.items[i]));
    }
    load_warn(&warnings);
    introduce(asked, run, c, folder);
    int code = 0;
    return repro_shell(&code, c, folder, err) ? (status)code : err->status;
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
    const run_cell *row = show_cell_asked(&run, asked, err);
    kept_run kept;
    if (!row || !recall_run(&kept, asked, run, err)) {
        return err->status;
    }
    kept_recall_secrets(&kept);
    repro_case c = repro_case_of(asked->a, run, row, &kept);
    return script ? print_script(asked, &c, err) : open_shell(asked, run, &c, kept.sandboxed, err);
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
