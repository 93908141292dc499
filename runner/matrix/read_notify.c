#include "matrix/rules.h"
#include "matrix/spelling.h"

/* Reads `notify`. */
enum {
    DEFAULT_TIMEOUT_S = 300
};

bool notify_read(matrix_notify *out, const reader *r, const node *n)
{
    static const char *const keys[] = {"command", "when", "timeout", NULL};
    static const char *const occasions[] = {"change", "always", NULL};
    *out = (matrix_notify){.timeout_s = DEFAULT_TIMEOUT_S};
    if (!n || n->kind == NODE_NULL) {
        return true;
    }
    bool is_short = n->kind == NODE_TEXT;
    if (!is_short && !node_check_keys(r, n, "notify", keys)) {
        return false;
    }
    const node *script = is_short ? n : node_get(n, "command");
    if (!script) {
        return mistake(r, n->at, "notify needs a command; add one like command: ./tell-us.sh");
    }
    const node *when = is_short ? NULL : node_get(n, "when");
    const char *occasion = when ? spelling_fold(r->a, when->text) : occasions[0];
    if (when && !text_among(occasion, occasions)) {
        return mistake(r, when->at, "when must be change or always");
    }
    out->always = text_equal(occasion, "always");
    return node_text(&out->command, r, script, "notify's command") &&
           placeholders_check(r, script, NULL) &&
           reader_duration(&out->timeout_s, r, is_short ? NULL : node_get(n, "timeout"), "timeout");
}
