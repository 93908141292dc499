#include <string.h>

#include "base/file.h"
#include "build/sandbox.h"
#include "build/secrets.h"
#include "cli/launch.h"

/* What the matrix file hands to its builds from this machine. */
static bool check_handed(arena *a, const matrix_build *build, error *err)
{
    text_list warnings = {0};
    for (size_t i = 0; i < build->show.count; i++) {
        const char *path = build->show.items[i];
        if (!strchr(path, '$') && !path_exists(path)) {
            text_list_add(a, &warnings, text_format(a, "build.show: %s does not exist", path));
        }
    }
    bool fit = secrets_check(&warnings, a, build, err);
    load_warn(&warnings);
    return fit;
}

bool launch_sandbox(sweep *s, const invocation *asked, error *err)
{
    bool required = option_text(asked, OPTION_REQUIRE_SANDBOX);
    bool declined = option_text(asked, OPTION_NO_SANDBOX);
    if (required && declined) {
        return error_set(err, STATUS_USAGE,
                         "--require-sandbox and --no-sandbox contradict each other; give one");
    }
    if (s->matrix && !check_handed(asked->a, &s->matrix->build, err)) {
        return false;
    }
    error why = {0};
    s->sandbox = declined ? NULL : sandbox_find(asked->a, &why);
    if (s->sandbox || declined) {
        return true;
    }
    if (why.system_code) {
        return error_set(err, STATUS_NO_ANSWER, "%s; run again", why.text);
    }
    if (required) {
        return error_set(err, STATUS_NO_ANSWER,
                         "%s, and --require-sandbox forbids building without it; see `cusweep "
                         "doctor`",
                         why.text);
    }
    fprintf(stderr, "cusweep: warning: %s. %s\n", why.text,
            s->matrix ? "Builds can read and change your files and the results, and reach the "
                        "network. There is no compiler cache, and a project that names "
                        "/usr/local/cuda gets the machine's toolkit, which makes its cells "
                        "unproven. --require-sandbox refuses to build so."
                      : "The bundle's programs can read and change your files, and reach the "
                        "network. --require-sandbox refuses to check so.");
    return true;
}
