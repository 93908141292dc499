#include "base/file.h"
#include "cli/show.h"
#include "site/site.h"

static status write_site(const invocation *asked, error *err)
{
    arena *a = asked->a;
    const char *state = option_state(asked);
    const char *out = option_text(asked, OPTION_OUT);
    const char *folder = out ? path_absolute(a, NULL, out) : path_join(a, state, "site");
    const char *name = option_text(asked, OPTION_NAME);
    store *s = store_open(a, state, false, err);
    long number = !s                               ? 0
                  : option_text(asked, OPTION_RUN) ? show_run_asked(asked, s, err)
                                                   : store_front_run(s, name, err);
    const run_record *run = number ? store_read_derived(a, s, number, (baseline){0}, err) : NULL;
    if (!run || !site_write(&(site_request){s, state, folder, run, name != NULL}, err)) {
        return err->status;
    }
    printf("%s/index.html\n", folder);
    return STATUS_OK;
}

const command report_command = {
    .name = "report",
    .operands = "",
    .summary = "write the static site",
    .details =
        "Writes the pages, logs, badge and results.json of every matrix in the state folder, by\n"
        "default to STATE/site, and prints the path of the first page. That page shows the latest\n"
        "run of the matrix file's own ref, or the one that --run names. --name leaves out the "
        "other\n"
        "matrices.",
    .examples = "  cusweep report\n"
                "  cusweep report --run 12 --out public\n"
                "  cusweep report --name fast-ops --out gh-pages\n",
    .options = TAKES(RUN) | TAKES(NAME) | TAKES(OUT),
    .run = write_site,
};
