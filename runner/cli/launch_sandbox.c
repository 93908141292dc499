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

/* `latest` leaves an image where a newer version is on offer elsewhere. */
static bool is_in_image(const matrix_pins *pins, const char *kind, const char *version)
{
    toolchain_request request = toolchain_request_for(pins, kind, version);
    return request.image &&
           (!text_equal(version, "latest") || text_equal(request.named_version, "latest"));
}

static bool is_contained(const sweep *s, const cell *c)
{
    const matrix_pins *pins = &s->matrix->pins;
    const char *torch = grid_value(s->grid, c, "torch");
    if (!torch && text_equal(s->matrix->build.recipe, "torch")) {
        torch = toolchain_request_for(pins, "torch", "latest").named_version;
    }
    return is_in_image(pins, "cuda", c->values[AXIS_CUDA]) ||
           is_in_image(pins, "gcc", c->values[AXIS_GCC]) ||
           (torch && !text_equal(torch, "latest") && is_in_image(pins, "torch", torch));
}

/* A container has an isolation of its own, but check.gpu runs outside it. */
static bool is_needed(const sweep *s)
{
    bool needed = !s->matrix || s->matrix->build.check_gpu;
    for (size_t i = 0; !needed && i < s->grid->count; i++) {
        needed = s->grid->items[i].selected && !is_contained(s, &s->grid->items[i]);
    }
    return needed;
}

bool launch_sandbox(sweep *s, const run_options *asked, error *err)
{
    bool required = asked->require_sandbox;
    bool declined = asked->no_sandbox;
    if (required && declined) {
        return error_set(err, STATUS_USAGE,
                         "--require-sandbox and --no-sandbox contradict each other; give one");
    }
    if (s->matrix && !check_handed(asked->a, &s->matrix->build, err)) {
        return false;
    }
    if (declined) {
        s->sandbox = NULL;
        return true;
    }
    error why = {0};
    s->sandbox = sandbox_require(asked->a, &why);
    return s->sandbox || !(required || is_needed(s)) || error_set(err, why.status, "%s", why.text);
}
