#include "base/file.h"
#include "cli/show.h"
#include "site/site.h"

bool show_site(store *s, const json_t *run, const char *state, const char *folder, error *err)
{
    return site_write(&(site_request){s, state, folder, run, false, show_read}, err);
}

static status write_site(const invocation *asked, error *err)
{
    arena *a = asked->a;
    const char *state = option_state(asked);
    const char *out = option_text(asked, OPTION_OUT);
    const char *folder = out ? path_absolute(a, NULL, out) : path_join(a, state, "site");
    const json_t *run = show_read_asked(asked, err);
    store *s = run ? store_open(a, state, false, err) : NULL;
    bool alone = option_text(asked, OPTION_NAME);
    if (!s || !site_write(&(site_request){s, state, folder, run, alone, show_read}, err)) {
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
        "run, or the one that --run names. --name leaves out the other matrices.",
    .examples = "  cusweep report\n"
                "  cusweep report --run 12 --out public\n"
                "  cusweep report --name fast-ops --out gh-pages\n",
    .options = TAKES(RUN) | TAKES(NAME) | TAKES(OUT),
    .run = write_site,
};
