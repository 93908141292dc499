#include "driver/repro.h"

#include "base/file.h"
#include "base/masker.h"
#include "driver/load.h"
#include "job/sandbox_trial.h"
#include "report/escape.h"
#include "sandbox/secrets.h"
#include "toolchain/installed.h"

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
static bool from_matrix(kept_run *out, const run_options *asked, const char *id, const char *path,
                        const source *origin, error *err)
{
    loaded file;
    if (!load_matrix(&file, asked, path, false, err)) {
        return false;
    }
    if (!has_cell(&file.grid, id)) {
        return error_set(err, STATUS_USAGE, "%s has no cell %s; name the file that the run had",
                         path, id);
    }
    run_options pinning = *asked;

    file.matrix.ref = origin->kind == SOURCE_COMMIT ? origin->commit : NULL;
    pinning.worktree = origin->kind == SOURCE_WORKTREE;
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

bool repro_recall(kept_run *out, const run_options *asked, const run_record *run, const char *id,
                  const char *path, error *err)
{
    const source *origin = &run->source;
    long number = run->number;
    if (path) {
        return from_matrix(out, asked, id, path, origin, err);
    }
    return (kept_read(out, asked->a, asked->state, number) &&
            text_equal(out->source.tree, origin->tree)) ||
           error_set(
               err, STATUS_USAGE,
               "run %ld %s, so its recipe is not here; name its matrix file: cusweep repro %s "
               "MATRIX --run %ld",
               number, run->imported ? "was imported" : "was made by an older cusweep",
               text_quote(asked->a, id), number);
}

/* Not below STATE/work, which a sweep may clear meanwhile. */
static const char *choose_folder(arena *a, const char *out, error *err)
{
    if (out && (folder_list(a, out).count > 0 || (path_exists(out) && !path_is_folder(out)))) {
        error_describe(err, STATUS_USAGE, "%s is no empty folder; give --out a new one", out);
        return NULL;
    }
    const char *folder = !out ? folder_temporary(a, err) : folder_make(out, err) ? out : NULL;
    return folder ? path_join(a, path_real(a, folder), REPRO_WORKSPACE) : NULL;
}

static void introduce(arena *a, const run_record *run, const repro_case *c, const char *folder,
                      bool kept)
{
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
            folder, kept ? "" : ", until you exit; --out DIR keeps one");
}

status repro_open_shell(const run_options *asked, const run_record *run, repro_case *c,
                        bool sandboxed, const char *out, error *err)
{
    arena *a = asked->a;
    text_list warnings = {0};
    installed_hold(a);
    const char *folder = choose_folder(a, out, err);
    if (!folder || !repro_provide(c, &warnings, a, err)) {
        return err->status;
    }
    /* A container takes the place of the sandbox. */
    bool contained = c->order.tools.cuda.image;
    bool declined = asked->no_sandbox;
    if (!contained && !declined && sandboxed) {
        c->order.sandbox = sandbox_require(a, err);
        if (!c->order.sandbox) {
            return err->status;
        }
    } else if (!contained && !declined) {
        text_list_add(a, &warnings, "this shell has no sandbox, since the run had none");
    }
    c->order.state = asked->state;
    text_list missing = {0};
    c->order.build.check_gpu = NULL;
    c->order.concealed = c->order.build;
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
    introduce(a, run, c, folder, out);
    int code = 0;
    return repro_shell(&code, c, folder, err) ? (status)code : err->status;
}
