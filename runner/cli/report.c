#include "base/file.h"
#include "cli/show.h"

bool show_site(store *s, const json_t *run, const char *state, const char *folder, error *err)
{
    (void)s;
    return report_site(run, state, folder, err);
}

static status write_site(const invocation *asked, error *err)
{
    const char *state = option_state(asked);
    const char *out = option_text(asked, OPTION_OUT);
    const char *folder =
        out ? path_absolute(asked->a, NULL, out) : path_join(asked->a, state, "site");
    const json_t *run = show_read_asked(asked, err);
    if (!run || !report_site(run, state, folder, err)) {
        return err->status;
    }
    printf("%s/index.html\n", folder);
    return STATUS_OK;
}

const command report_command = {
    .name = "report",
    .operands = "",
    .summary = "write the static site",
    .details = "Writes a run's page, logs and results.json, by default to STATE/site, and prints "
               "the page's path.",
    .examples = "  cusweep report\n"
                "  cusweep report --run 12 --out public\n",
    .options = TAKES(RUN) | TAKES(OUT),
    .run = write_site,
};
