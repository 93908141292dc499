#include "base/file.h"
#include "cli/show.h"
#include "site/site.h"

bool show_site(store *s, const json_t *fresh, const char *state, error *err)
{
    SCOPED_ARENA(a);
    const json_t *front = fresh;
    if (!fresh || document_text(fresh, "branch")) {
        long run = store_front_run(s, NULL, err);
        front = run ? show_read(a, s, run, err) : NULL;
    }
    return front && site_write(&(site_request){s, state, path_join(a, state, "site"), front, false,
                                               show_read},
                               err);
}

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
    const json_t *run = number ? show_read(a, s, number, err) : NULL;
    if (!run || !site_write(&(site_request){s, state, folder, run, name != NULL, show_read}, err)) {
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
