#include "cli/show.h"
#include "driver/load.h"
#include "report/escape.h"
#include "ship/ship.h"

static bool select_cells(run_record *run, const invocation *asked, error *err)
{
    grid g = grid_of_run(asked->a, run);
    if (!grid_select(&g, &asked->options.only, NULL, err)) {
        return false;
    }
    load_warn(&g.warnings);
    for (size_t i = 0; i < g.count; i++) {
        run->cells.items[i].selected = g.items[i].selected;
    }
    return true;
}

static status write_artifacts(const invocation *asked, error *err)
{
    arena *a = asked->a;
    const char *folder = option_text(asked, OPTION_OUT);
    if (!folder) {
        error_describe(err, STATUS_USAGE, "artifacts needs --out DIR, such as --out dist");
        return err->status;
    }
    store *s = store_open(a, option_state(asked), false, err);
    long number = s ? show_run_asked(asked, s, err) : 0;
    run_record *run = number ? store_read_run(a, s, number, NULL, err) : NULL;
    shipment done;
    if (!run || !select_cells(run, asked, err) ||
        !ship_files(&done, a, run, option_state(asked), folder, err)) {
        return err->status;
    }
    EACH(c, &done.cells) {
        printf("%s/%s\n", folder, (*c)->id);
    }
    EACH(lack, &done.lacks) {
        fprintf(stderr, "cusweep: %s\n", escape_line(a, *lack));
    }
    if (done.cells.count + done.lacks.count == 0) {
        error_describe(err, STATUS_NO_ANSWER,
                       "no chosen cell of run %ld passes with a kept file; name files under "
                       "build.keep, and sweep again",
                       number);
        return err->status;
    }
    text_list indexes = {0};
    bool indexed =
        !option_text(asked, OPTION_INDEX) || ship_indexes(&indexes, a, &done.cells, folder, err);
    EACH(index, &indexes) {
        puts(*index);
    }
    fprintf(stderr, "wrote the files of %s of run %ld, at %s\n",
            text_amount(a, done.cells.count, "cell"), number,
            escape_line(a, source_revision(a, &run->source)));
    return !indexed ? err->status : done.lacks.count > 0 ? STATUS_NO_ANSWER : STATUS_OK;
}

const command artifacts_command = {
    .name = "artifacts",
    .operands = "",
    .summary = "write the kept files of the passing cells",
    .details =
        "Writes the files that build.keep names to DIR/CELL/, with SHA256SUMS there and in DIR.\n"
        "Exits with 3 where a passing cell lacks one.",
    .examples = "  cusweep artifacts --out dist\n"
                "  cusweep artifacts --out dist --only gcc=12 --run 12 --index\n",
    .options = TAKES(OUT) | TAKES(ONLY) | TAKES(RUN) | TAKES(NAME) | TAKES(INDEX),
    .helps = {[OPTION_OUT] = "the folder to write to"},
    .run = write_artifacts,
};
