/* Reads the top level of a matrix file, its name and its source. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "matrix/rules.h"

bool reader_path(const char **out, const reader *r, const node *n)
{
    if (n->text[0] != '~') {
        *out = path_absolute(r->a, path_parent(r->a, r->path), n->text);
        return true;
    }
    const char *home = getenv("HOME");
    if (n->text[1] != '/' || !home || !*home) {
        return mistake(r, n->at, "only \"~/\" is expanded, and only with HOME set; write it out");
    }
    *out = path_absolute(r->a, home, n->text + 1 + strspn(n->text + 1, "/"));
    return true;
}

bool reader_check_inside(const reader *r, const node *n, const char *what)
{
    SCOPED_ARENA(scratch);
    return (n->text[0] != '/' && !strstr(text_format(scratch, "/%s/", n->text), "/../")) ||
           mistake(r, n->at, "%s must stay inside the source; write it with no leading / and no ..",
                   what);
}

/* One line that is the same for every cell. The message leaves it out: it may hold a password. */
static bool read_line(const char **out, const reader *r, const node *n, const char *what)
{
    for (const char *at = n ? n->text : ""; *at; at++) {
        if (iscntrl((unsigned char)*at)) {
            return mistake(r, n->at, "%s holds a control character; write it on one line", what);
        }
    }
    return !n || (node_text(out, r, n, what) && placeholders_check(r, n, NULL));
}

/* As for git, a colon before the first slash makes it remote: https://host/x, or git@host:x. */
static bool read_url(const char **out, const reader *r, const node *n)
{
    return read_line(out, r, n, "the source's url") &&
           (n->text[strcspn(n->text, ":/")] == ':' || reader_path(out, r, n));
}

static bool read_subdir(const char **out, const reader *r, const node *n)
{
    *out = "";
    if (!n || (n->kind == NODE_TEXT && !*n->text)) {
        return true;
    }
    if (!read_line(out, r, n, "subdir") || !reader_check_inside(r, n, "subdir")) {
        return false;
    }
    *out = path_absolute(r->a, "/", n->text) + 1;
    return true;
}

static bool read_skipped(text_list *out, const reader *r, const node *list)
{
    for (size_t i = 0; i < node_length(list); i++) {
        const char *path = NULL;
        const node *n = node_item(list, i);
        if (!read_line(&path, r, n, "a skipped submodule") ||
            !reader_check_inside(r, n, "a skipped submodule")) {
            return false;
        }
        text_list_add_once(r->a, out, path_absolute(r->a, "/", n->text) + 1);
    }
    return true;
}

static bool read_source(matrix *out, const reader *r, const node *root)
{
    static const char *const keys[] = {"url", "ref", "subdir", "skip-submodules", NULL};
    const node *source = node_get(root, "source");
    bool is_short = source && source->kind == NODE_TEXT;
    if (!is_short && !node_check_keys(r, source, "source", keys)) {
        return false;
    }
    const node *url = is_short ? source : node_get(source, "url");
    if (!url) {
        return mistake(r, source ? source->at : root->at,
                       "\"source\" must say what to build; write source: URL, or source: . for "
                       "this file's folder");
    }
    return read_url(&out->url, r, url) && read_line(&out->ref, r, node_get(source, "ref"), "ref") &&
           read_subdir(&out->subdir, r, node_get(source, "subdir")) &&
           read_skipped(&out->skip_submodules, r, node_get(source, "skip-submodules"));
}

static const char *default_name(arena *a, const char *path)
{
    const char *name = path_name(path);
    const char *dot = strrchr(name, '.');
    return text_slice(a, name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
}

bool matrix_parse(matrix *out, arena *a, const char *path, const char *text, size_t size,
                  error *err)
{
    static const char *const keys[] = {"source", "name",    "build",         "check",
                                       "matrix", "require", "allow-failure", "toolchains",
                                       "notify", "slurm",   "$schema",       NULL};
    matrix_rules *rules = arena_alloc(a, 1, sizeof *rules);
    *out = (matrix){.name = default_name(a, path),
                    .path = path_absolute(a, NULL, path),
                    .folder = path_absolute(a, NULL, path_parent(a, path)),
                    .rules = rules};
    reader r = {.a = a, .path = path, .err = err, .warnings = &out->warnings};
    const node *root = node_load(&r, text, size);
    if (!root || !node_check_keys(&r, root, "a matrix file", keys) ||
        !read_line(&out->name, &r, node_get(root, "name"), "name") ||
        !rules_read(rules, &r, root) || !read_source(out, &r, root) ||
        !recipe_read(&out->build, &r, root, rules) ||
        !notify_read(&out->notify, &r, node_get(root, "notify")) ||
        !slurm_read(&out->slurm, &r, node_get(root, "slurm")) ||
        !pins_read(&out->pins, &r, node_get(root, "toolchains"))) {
        return false;
    }
    out->file = node_get(root, "name") ? NULL : text_copy(a, path_name(path));
    out->digest = matrix_digest(a, out);
    return true;
}
