/* The `build` and `check` keys, and ${matrix.AXIS} in them. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/masker.h"
#include "matrix/rules.h"
#include "matrix/unread.h"
#include "model/target.h"

/* ${matrix.AXIS} in the texts of `build` and `check`. */

#define OPENING "${matrix."

/* GitHub's ${{ matrix.std }} and the like, which the shell would refuse in every build. */
static bool has_lookalike(const char *text)
{
    for (const char *at = text; (at = strstr(at, "${")); at++) {
        const char *word = at + 1 + strspn(at + 1, "{ ");
        if (strncasecmp(word, "matrix.", strlen("matrix.")) == 0 && !text_starts(at, OPENING)) {
            return true;
        }
    }
    return false;
}

static bool check_spelling(const reader *r, const node *n, const char *axis, const char *spelling)
{
    if (!spelling) {
        return true;
    }
    if (!text_equal(spelling_fold(r->a, axis), "gencode")) {
        return mistake(r, n->at, "only gencode has other spellings; write ${matrix.%s}", axis);
    }
    return text_among(spelling, target_spellings) ||
           mistake(r, n->at, "gencode has no spelling \"%.40s\"%s", spelling,
                   reader_hint(r->a, spelling, target_spellings));
}

/* What follows the dot in ${matrix.gencode.number}, or NULL. */
static const char *spelling_at(arena *a, const char *placeholder)
{
    const char *spelling = text_after(a, text_after(a, placeholder, OPENING, "}"), ".", "");
    return spelling ? spelling_fold(a, spelling) : NULL;
}

bool placeholders_check(const reader *r, const node *n, const text_list *axes)
{
    if (has_lookalike(n->text)) {
        return mistake(r, n->at, "an axis is named as ${matrix.AXIS}: one brace, and no spaces");
    }
    for (const char *at = n->text; (at = strstr(at, OPENING)); at++) {
        SCOPED_ARENA(scratch);
        const char *name = text_after(scratch, at, OPENING, ".}");
        if (!axes) {
            return mistake(r, n->at,
                           "this is the same for all cells; use ${matrix.AXIS} only in env, args, "
                           "prepare, command, artifacts, keep, packages, pip, show and the checks");
        }
        if (!strchr(at, '}')) {
            return mistake(r, n->at, "\"%.40s\" is not closed; add its \"}\"", at);
        }
        if (axis_find(axes, name) < 0) {
            return mistake(r, n->at, "the matrix has no axis \"%.40s\"%s", name,
                           reader_hint(scratch, name, axes->items));
        }
        if (!check_spelling(r, n, name, spelling_at(scratch, at))) {
            return false;
        }
    }
    return true;
}

/* `text` with each placeholder replaced by its axis's value, or by "1" if `values` is NULL. */
static const char *placeholders_fill(arena *a, const char *text, const text_list *axes,
                                     const char *const *values)
{
    if (!text || !strstr(text, OPENING)) {
        return text;
    }
    SCOPED_ARENA(scratch);
    buffer out = {0};
    for (const char *at; (at = strstr(text, OPENING)) && strchr(at, '}');
         text = strchr(at, '}') + 1) {
        const char *name = text_after(scratch, at, OPENING, ".}");
        long axis = axis_find(axes, name);
        const char *value = values && axis >= 0 ? values[axis] : NULL;
        if (value && axis == AXIS_GCC) {
            value = text_equal(compiler_kind(value), axis_compiler(name)) ? compiler_version(value)
                                                                          : "";
        }
        const char *spelling = spelling_at(scratch, at);
        buffer_add(a, &out, text, (size_t)(at - text));
        buffer_print(a, &out, "%s",
                     !value     ? "1"
                     : spelling ? target_spelling(scratch, value, spelling)
                                : value);
    }
    buffer_add(a, &out, text, strlen(text));
    return out.data;
}

static text_list fill_all(arena *a, const text_list *texts, const grid *g, const cell *c)
{
    text_list filled = {0};
    for (size_t i = 0; i < texts->count; i++) {
        text_list_add(a, &filled, placeholders_fill(a, texts->items[i], &g->axes, c->values));
    }
    return filled;
}

matrix_build matrix_build_for(arena *a, const matrix *m, const grid *g, const cell *c)
{
    matrix_build b = m->build;
    const char **texts[] = {&b.prepare, &b.command, &b.check_load, &b.check_gpu};
    text_list *lists[] = {&b.args, &b.env, &b.packages, &b.pip, &b.artifacts, &b.keep, &b.show};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        *texts[i] = placeholders_fill(a, *texts[i], &g->axes, c->values);
    }
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        *lists[i] = fill_all(a, lists[i], g, c);
    }
    return b;
}

/* Reads `build` and `check`. */

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
    DEFAULT_TIMEOUT = 2 * HOUR,
    LONGEST_TIMEOUT = 30 * DAY
};

static const struct {
    const char *names[6];
    double seconds;
} units[] = {
    {{"s", "sec", "second", "seconds"}, 1},
    {{"m", "min", "minute", "minutes"}, MINUTE},
    {{"h", "hour", "hours"}, HOUR},
    {{"d", "day", "days"}, DAY},
};

static double unit_seconds(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (text_among(name, units[i].names)) {
            return units[i].seconds;
        }
    }
    return 0;
}

double matrix_duration(arena *a, const char *at)
{
    if (spelling_only(at, DIGITS)) {
        return strtod(at, NULL);
    }
    double total = 0;
    while (isdigit((unsigned char)*at)) {
        const char *number = text_slice(a, at, strspn(at, DIGITS "."));
        at += strlen(number);
        at += strspn(at, " ");
        const char *unit = text_slice(a, at, strspn(at, LETTERS));
        at += strlen(unit);
        at += strspn(at, " ");
        char *end = NULL;
        total += strtod(number, &end) * unit_seconds(unit);
        if (*end || unit_seconds(unit) == 0) {
            return 0;
        }
    }
    return *at ? 0 : total;
}

bool reader_duration(long *out, const reader *r, const node *n, const char *what)
{
    SCOPED_ARENA(scratch);
    double seconds = n ? matrix_duration(scratch, spelling_fold(scratch, n->text)) : (double)*out;
    if (n && !(seconds >= 1 && seconds <= LONGEST_TIMEOUT)) {
        return mistake(r, n->at, "%s must be from 1s to 30d; write one like 90s, 45m or 2h", what);
    }
    *out = (long)seconds;
    return true;
}

static bool read_flag(bool *out, const reader *r, const node *build, const char *key)
{
    static const char *const yes[] = {"true", "yes", "on", NULL};
    static const char *const no[] = {"false", "no", "off", NULL};
    const node *n = node_get(build, key);
    if (!n) {
        return true;
    }
    const char *word = spelling_fold(r->a, n->text);
    *out = text_among(word, yes);
    return *out || text_among(word, no) || mistake(r, n->at, "%s must be true or false", key);
}

static bool read_script(const char **out, const reader *r, const node *map, const char *key,
                        const text_list *axes)
{
    const node *n = node_get(map, key);
    if (n && n->kind == NODE_LIST) {
        return mistake(r, n->at,
                       "%s is one shell script, not a list; join the commands with &&, or write "
                       "them on lines below \"%s: |\"",
                       key, key);
    }
    return !n || (node_text(out, r, n, key) && placeholders_check(r, n, axes));
}

/* A name, perhaps after "channel::", then perhaps a version and a build. */
static bool is_match_spec(const char *spec)
{
    size_t size = strspn(spec, LETTERS DIGITS "_.-");
    if (size > 0 && spec[0] != '-' && text_starts(spec + size, "::")) {
        spec += size + strlen("::");
        size = strspn(spec, LETTERS DIGITS "_.-");
    }
    if (size == 0 || spec[0] == '-' || spec[0] == '.') {
        return false;
    }
    const char *rest = spec + size + strspn(spec + size, " ");
    return !*rest || (strchr(DIGITS "=<>!~*", *rest) && !strstr(rest, " -") &&
                      spelling_only(rest, LETTERS DIGITS "_.*+,|<>=!~ -"));
}

static bool check_package(const reader *r, const node *n, const text_list *axes)
{
    return is_match_spec(placeholders_fill(r->a, n->text, axes, NULL)) ||
           mistake(r, n->at,
                   "\"%.80s\" is not a conda package; write one to an item, like libcublas-dev "
                   "or \"cmake>=3.28\"",
                   masker_text(r->a, NULL, n->text));
}

static bool check_artifact(const reader *r, const node *n, const text_list *axes)
{
    (void)axes;
    return reader_check_inside(r, n, "an artifact pattern");
}

static bool check_kept(const reader *r, const node *n, const text_list *axes)
{
    (void)axes;
    return reader_check_inside(r, n, "a pattern under keep");
}

/* No option, path or URL, by which the installer would run a stranger's code outside the sandbox.
 */
static bool check_requirement(const reader *r, const node *n, const text_list *axes)
{
    const char *text = placeholders_fill(r->a, n->text, axes, NULL);
    return (isalnum((unsigned char)*text) && !text_starts(n->text, OPENING) &&
            spelling_only(text, LETTERS DIGITS "_.-*+,<>=!~[] ;'\"()") && !strstr(text, " -") &&
            !strstr(text, ".whl") && !strstr(text, ".tar") && !strstr(text, ".zip")) ||
           mistake(r, n->at,
                   "\"%.80s\" is not a name with versions; write one to an item, like einops or "
                   "\"numpy>=2\". Get a URL's files in build.fetch",
                   masker_text(r->a, NULL, n->text));
}

typedef bool item_check(const reader *r, const node *n, const text_list *axes);

static bool read_list(text_list *out, const reader *r, const node *build, const char *key,
                      const text_list *axes, item_check *check)
{
    const node *list = node_get(build, key);
    const char *what = text_format(r->a, "an item of %s", key);
    for (size_t i = 0; i < node_length(list); i++) {
        const node *n = node_item(list, i);
        const char *text = NULL;
        if (!node_text(&text, r, n, what) || !placeholders_check(r, n, axes) ||
            (check && !check(r, n, axes))) {
            return false;
        }
        text_list_add(r->a, out, text);
    }
    return true;
}

static bool read_args(text_list *out, const reader *r, const node *build, const text_list *axes)
{
    const node *n = node_get(build, "args");
    if (n && n->kind == NODE_TEXT) {
        *out = text_words(r->a, n->text);
        return placeholders_check(r, n, axes);
    }
    return read_list(out, r, build, "args", axes, NULL);
}

/* The arguments of a command are put at the end of its last line. */
static bool check_args_arrive(const matrix_build *b, const reader *r, const node *build)
{
    SCOPED_ARENA(scratch);
    const char *command = text_trim(scratch, b->command ? b->command : "");
    return b->args.count == 0 || !text_ends(script_without_comments(scratch, command), " ") ||
           mistake(r, node_get(build, "command")->at,
                   "this command ends in a comment, which would swallow args; move the comment up");
}

static bool is_variable(const char *name)
{
    return spelling_only(name, LETTERS DIGITS "_") && !isdigit((unsigned char)*name);
}

static bool read_env(text_list *out, const reader *r, const node *map, const text_list *axes)
{
    if (!map || map->kind == NODE_NULL) {
        return true;
    }
    if (map->kind != NODE_MAP) {
        return mistake(r, map->at, "env must be a mapping, such as {FAST_MATH: \"1\"}");
    }
    for (size_t i = 0; i < map->count; i++) {
        const node *key = map->items[i].key;
        const node *value = map->items[i].value;
        if (!is_variable(key->text)) {
            return mistake(r, key->at, "\"%.80s\" cannot name a variable; write NAME: value",
                           key->text);
        }
        if (value->kind != NODE_TEXT) {
            return mistake(r, value->at, "%s must be text; put it in quotes, or write \"\"",
                           key->text);
        }
        if (!placeholders_check(r, value, axes)) {
            return false;
        }
        text_list_add(r->a, out, text_format(r->a, "%s=%s", key->text, value->text));
    }
    text_list_sort(out);
    return true;
}

/* The messages quote no item that is not a name: it may be the secret itself. */
static bool read_names(text_list *out, const reader *r, const node *build, const char *key)
{
    const node *list = node_get(build, key);
    for (size_t i = 0; i < node_length(list); i++) {
        const node *n = node_item(list, i);
        if (!is_variable(n->text)) {
            return mistake(
                r, n->at, "%s lists only names of cusweep's own variables; write %s: [NAME, OTHER]",
                key, key);
        }
        const node *env = node_get(build, "env");
        for (size_t j = 0; env && j < env->count; j++) {
            if (text_equal(env->items[j].key->text, n->text)) {
                return mistake(r, n->at, "%s is under both env and %s; remove one", n->text, key);
            }
        }
        text_list_add_once(r->a, out, n->text);
    }
    text_list_sort(out);
    return true;
}

static bool read_shown(text_list *out, const reader *r, const node *build, const text_list *axes)
{
    const node *list = node_get(build, "show");
    for (size_t i = 0; i < node_length(list); i++) {
        const node *n = node_item(list, i);
        const char *path = NULL;
        if (!node_text(&path, r, n, "an item of show") || !placeholders_check(r, n, axes) ||
            !reader_path(&path, r, n)) {
            return false;
        }
        text_list_add_once(r->a, out, path);
    }
    text_list_sort(out);
    return true;
}

static bool read_kind(matrix_build *out, const reader *r, const node *build)
{
    static const char *const recipes[] = {"torch",     "python", "cmake",   "meson",
                                          "autotools", "make",   "command", NULL};
    const node *n = node_get(build, "recipe");
    if (!n) {
        out->recipe = out->command ? "command" : NULL;
        return true;
    }
    out->recipe = spelling_fold(r->a, n->text);
    if (!text_among(out->recipe, recipes)) {
        return mistake(r, n->at, "unknown recipe \"%.40s\"%s", n->text,
                       reader_hint(r->a, n->text, recipes));
    }
    if (text_equal(out->recipe, "command")) {
        return out->command ||
               mistake(r, n->at, "this recipe needs a command; add one like command: ./build.sh");
    }
    return !out->command ||
           mistake(r, node_get(build, "command")->at,
                   "the %s recipe would not run this command; write recipe: command, or use "
                   "prepare or args",
                   out->recipe);
}

/* A value of an axis that starts `text`, and would make it an option; or NULL. */
static const char *leading_hyphen(const matrix_rules *rules, const char *text)
{
    SCOPED_ARENA(scratch);
    long axis = text_starts(text, "${matrix.")
                    ? axis_find(&rules->axes, text_after(scratch, text, ".", "}"))
                    : -1;
    for (size_t i = 0; axis >= 0 && i <= rules->include.count; i++) {
        const text_list *values = &(i ? &rules->include.items[i - 1] : &rules->whole)->values[axis];
        for (size_t j = 0; j < values->count; j++) {
            if (*values->items[j] == '-') {
                return values->items[j];
            }
        }
    }
    return NULL;
}

static bool check_package_values(const reader *r, const node *list, const matrix_rules *rules)
{
    for (size_t i = 0; i < node_length(list); i++) {
        const char *value = leading_hyphen(rules, node_item(list, i)->text);
        if (value) {
            return mistake(r, node_item(list, i)->at,
                           "the value \"%s\" makes this no conda package; remove its hyphen",
                           value);
        }
    }
    return true;
}

/* It runs once for all cells, so it sees no variable that differs between them. */
static bool read_fetch(matrix_build *out, const reader *r, const node *build)
{
    if (!read_script(&out->fetch, r, build, "fetch", NULL)) {
        return false;
    }
    for (size_t i = 0; out->fetch && i < out->env.count; i++) {
        const char *variable = out->env.items[i];
        text_list_add_all(
            r->a, &out->fetch_env,
            strstr(variable, OPENING) ? NULL : text_slice(r->a, variable, strcspn(variable, "=")),
            NULL);
    }
    return true;
}

bool recipe_read(matrix_build *out, const reader *r, const node *root, const matrix_rules *rules)
{
    const text_list *axes = &rules->axes;
    static const char *const build_keys[] = {
        "recipe",   "fetch",   "prepare", "command",  "args",      "env",
        "pass-env", "secrets", "show",    "packages", "artifacts", "force-targets",
        "network",  "timeout", "keep",    "pip",      "draft",     NULL};
    static const char *const check_keys[] = {"load", "gpu", NULL};
    const node *build = node_get(root, "build");
    const node *check = node_get(root, "check");
    out->timeout_s = DEFAULT_TIMEOUT;
    return node_check_keys(r, build, "build", build_keys) &&
           node_check_keys(r, check, "check", check_keys) &&
           read_script(&out->prepare, r, build, "prepare", axes) &&
           read_script(&out->command, r, build, "command", axes) && read_kind(out, r, build) &&
           read_args(&out->args, r, build, axes) && check_args_arrive(out, r, build) &&
           read_env(&out->env, r, node_get(build, "env"), axes) && read_fetch(out, r, build) &&
           read_names(&out->pass_env, r, build, "pass-env") &&
           read_names(&out->secrets, r, build, "secrets") &&
           read_shown(&out->show, r, build, axes) &&
           read_list(&out->packages, r, build, "packages", axes, check_package) &&
           check_package_values(r, node_get(build, "packages"), rules) &&
           read_list(&out->artifacts, r, build, "artifacts", axes, check_artifact) &&
           read_list(&out->keep, r, build, "keep", axes, check_kept) &&
           read_list(&out->pip, r, build, "pip", axes, check_requirement) &&
           read_flag(&out->force_targets, r, build, "force-targets") &&
           read_flag(&out->draft, r, build, "draft") &&
           read_flag(&out->network, r, build, "network") &&
           reader_duration(&out->timeout_s, r, node_get(build, "timeout"), "timeout") &&
           read_script(&out->check_load, r, check, "load", axes) &&
           read_script(&out->check_gpu, r, check, "gpu", axes);
}
