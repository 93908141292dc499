/* The matrix file's keys, but for the axes and the recipe. */
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "matrix/rules.h"

/* The identity of what a matrix file means, taken from its normalised form. */

/* The length in front keeps ("ab", "c") apart from ("a", "bc"), and NULL from "". */
static void add_text(arena *a, buffer *out, const char *text)
{
    buffer_print(a, out, "%ld:%s,", text ? (long)strlen(text) : -1L, text ? text : "");
}

static void add_list(arena *a, buffer *out, const text_list *list)
{
    buffer_print(a, out, "%zu[", list->count);
    for (size_t i = 0; i < list->count; i++) {
        add_text(a, out, list->items[i]);
    }
}

/* A file without the key keeps the identity that it had before the key existed. */
static void add_if_set(arena *a, buffer *out, const char *key, const text_list *list)
{
    if (list->count > 0) {
        add_text(a, out, key);
        add_list(a, out, list);
    }
}

static void add_build(arena *a, buffer *out, const matrix_build *b)
{
    const char *texts[] = {b->recipe, b->prepare, b->command, b->check_load, b->check_gpu};
    const text_list *lists[] = {&b->args, &b->env, &b->packages, &b->artifacts};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        add_text(a, out, texts[i]);
    }
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        add_list(a, out, lists[i]);
    }
    buffer_print(a, out, "%d,%d,%ld,", b->force_targets, b->network, b->timeout_s);
    add_if_set(a, out, "pass-env", &b->pass_env);
    add_if_set(a, out, "secrets", &b->secrets);
    add_if_set(a, out, "show", &b->show);
    add_if_set(a, out, "keep", &b->keep);
    add_if_set(a, out, "pip", &b->pip);
    add_if_set(a, out, "fetch", &(text_list){(const char *[]){b->fetch}, b->fetch != NULL});
    add_if_set(a, out, "draft", &(text_list){(const char *[]){"true"}, b->draft});
}

static void add_pins(arena *a, buffer *out, const matrix_pins *pins)
{
    text_list lines = {0};
    for (size_t i = 0; i < pins->count; i++) {
        const matrix_pin *pin = &pins->items[i];
        text_list_add(a, &lines,
                      text_format(a, "%s %s %s %s", pin->axis, pin->version,
                                  pin->path ? "path" : "image",
                                  pin->path ? pin->path : pin->image));
    }
    text_list_sort(&lines);
    add_list(a, out, &lines);
}

static void add_rules(arena *a, buffer *out, const matrix_rules *rules)
{
    const selectors *lists[] = {&rules->exclude, &rules->require, &rules->allow_failure};
    add_list(a, out, &rules->axes);
    buffer_print(a, out, "%d,%zu,", rules->has_require, rules->include.count);
    for (size_t axis = 0; axis < rules->axes.count; axis++) {
        add_list(a, out, &rules->whole.values[axis]);
        for (size_t i = 0; i < rules->include.count; i++) {
            add_list(a, out, &rules->include.items[i].values[axis]);
        }
    }
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        buffer_print(a, out, "%zu[", lists[i]->count);
        for (size_t j = 0; j < lists[i]->count; j++) {
            add_text(a, out, selector_text(a, &lists[i]->items[j], &rules->axes));
        }
    }
}

const char *matrix_digest(arena *a, const matrix *m)
{
    SCOPED_ARENA(scratch);
    buffer meaning = {0};
    const char *texts[] = {m->name, m->url, m->ref, m->subdir};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        add_text(scratch, &meaning, texts[i]);
    }
    if (m->skip_submodules.count > 0) {
        add_list(scratch, &meaning, &m->skip_submodules);
    }
    add_build(scratch, &meaning, &m->build);
    add_pins(scratch, &meaning, &m->pins);
    add_rules(scratch, &meaning, m->rules);
    return digest_text(a, buffer_text(&meaning));
}

const field matrix_build_fields[] = {
    FIELD(matrix_build, recipe, TEXT),
    FIELD(matrix_build, prepare, TEXT),
    FIELD(matrix_build, command, TEXT),
    FIELD(matrix_build, args, TEXTS),
    FIELD(matrix_build, env, TEXTS),
    FIELD(matrix_build, packages, TEXTS),
    FIELD(matrix_build, artifacts, TEXTS),
    FIELD(matrix_build, force_targets, FLAG),
    FIELD(matrix_build, network, FLAG),
    FIELD(matrix_build, timeout_s, LONG),
    FIELD(matrix_build, check_load, TEXT),
    FIELD(matrix_build, check_gpu, TEXT),
    FIELD(matrix_build, pass_env, TEXTS),
    FIELD(matrix_build, secrets, TEXTS),
    FIELD(matrix_build, show, TEXTS),
    FIELD(matrix_build, fetch, TEXT),
    FIELD(matrix_build, fetch_env, TEXTS),
    FIELD(matrix_build, keep, TEXTS),
    FIELD(matrix_build, pip, TEXTS),
    FIELD(matrix_build, draft, FLAG),
    {0},
};

/* Reads `toolchains`. */

static bool read_image(matrix_pin *out, const reader *r, const node *map)
{
    static const char *const keys[] = {"image", NULL};
    const node *image = node_get(map, "image");
    if (!node_check_keys(r, map, "a toolchain", keys) ||
        !node_text(&out->image, r, image, "image")) {
        return false;
    }
    if (!out->image || !spelling_only(out->image, LETTERS DIGITS "._-/:@") ||
        out->image[0] == '-') {
        return mistake(r, image ? image->at : map->at,
                       "this names no image; write one like {image: \"nvidia/cuda:9.0-devel\"}");
    }
    return true;
}

static bool read_location(matrix_pin *out, const reader *r, const node *n)
{
    if (n->kind == NODE_MAP) {
        return read_image(out, r, n);
    }
    if (!node_text(&out->path, r, n, "a toolchain's path") || !placeholders_check(r, n, NULL)) {
        return false;
    }
    bool is_program_name = !strchr(n->text, '/') && !strchr(".~", n->text[0]);
    return is_program_name || reader_path(&out->path, r, n);
}

static bool read_pin(matrix_pins *out, const reader *r, const char *axis, entry e)
{
    matrix_pin pin = {.axis = axis, .version = matrix_version(r->a, axis, e.key->text)};
    if (!pin.version || text_equal(pin.version, "latest")) {
        return mistake(r, e.key->at, "\"%.40s\" is not a version of %s; write VERSION: PATH",
                       e.key->text, axis);
    }
    for (size_t i = 0; i < out->count; i++) {
        if (text_equal(out->items[i].axis, axis) &&
            text_equal(out->items[i].version, pin.version)) {
            return mistake(r, e.key->at, "duplicate key: %s %s is given twice; keep one", axis,
                           pin.version);
        }
    }
    if (!read_location(&pin, r, e.value)) {
        return false;
    }
    LIST_ADD(r->a, out, pin);
    return true;
}

static bool read_index(matrix_pins *out, const reader *r, const node *n)
{
    matrix_pin pin = {.axis = PIN_TORCH_INDEX, .version = ""};
    if (!n) {
        return true;
    }
    if (!node_text(&pin.path, r, n, PIN_TORCH_INDEX)) {
        return false;
    }
    if (fnmatch("@(http|https|file)://?*", pin.path, FNM_EXTMATCH) != 0 ||
        strpbrk(pin.path, " \t\n")) {
        return mistake(
            r, n->at,
            "torch-index must be the URL of a wheel index, such as https://example.org/whl");
    }
    LIST_ADD(r->a, out, pin);
    return true;
}

/* Reads `toolchains`. */
static bool pins_read(matrix_pins *out, const reader *r, const node *toolchains)
{
    static const char *const keys[] = {PIN_TORCH_INDEX, "gcc", "clang", "cuda", "torch", NULL};
    if (!node_check_keys(r, toolchains, "toolchains", keys) ||
        !read_index(out, r, node_get(toolchains, PIN_TORCH_INDEX))) {
        return false;
    }
    for (const char *const *axis = keys + 1; *axis; axis++) {
        const node *map = node_get(toolchains, *axis);
        if (map && map->kind != NODE_MAP && map->kind != NODE_NULL) {
            return mistake(r, map->at, "say which version this is; write %s: {VERSION: PATH}",
                           *axis);
        }
        for (size_t i = 0; map && i < map->count; i++) {
            if (!read_pin(out, r, *axis, map->items[i])) {
                return false;
            }
        }
    }
    return true;
}

/* An entry for exactly this value wins; then the newest in its series; then a wider one. */
static int pin_fit(const matrix_pin *pin, const char *version)
{
    if (text_equal(pin->version, version)) {
        return 3;
    }
    if (torch_is_from_pip(version) || text_starts(pin->version, "nightly")) {
        return 0;
    }
    return version_within(pin->version, version) || text_equal(version, "latest")
               ? 2
               : version_within(version, pin->version);
}

toolchain_request toolchain_request_for(const matrix_pins *pins, const char *kind,
                                        const char *version)
{
    const matrix_pin *best = NULL;
    int best_fit = 0;
    const char *index = NULL;
    for (size_t i = 0; pins && i < pins->count; i++) {
        const matrix_pin *pin = &pins->items[i];
        index =
            text_equal(pin->axis, PIN_TORCH_INDEX) && text_equal(kind, "torch") ? pin->path : index;
        int fit = text_equal(pin->axis, kind) ? pin_fit(pin, version) : 0;
        if (fit > best_fit ||
            (best && fit == best_fit && version_compare(pin->version, best->version) > 0)) {
            best = pin;
            best_fit = fit;
        }
    }
    return (toolchain_request){.kind = kind,
                               .version = version,
                               .path = best ? best->path : NULL,
                               .image = best ? best->image : NULL,
                               .index = index,
                               .named_version = best ? best->version : NULL};
}

toolchain_request compiler_request_for(const matrix_pins *pins, const char *value)
{
    return toolchain_request_for(pins, compiler_kind(value), compiler_version(value));
}

/* Reads `notify`. */
enum {
    DEFAULT_TIMEOUT_S = 300
};

static bool notify_read(matrix_notify *out, const reader *r, const node *n)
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

/* Reads `slurm`. */

enum {
    DEFAULT_JOBS = 100,
    DEFAULT_ATTEMPTS = 3,
    DEFAULT_POLL_S = 10,
    MOST_JOBS = 100000,
    MOST_ATTEMPTS = 100,
    MOST_CORES = 4096,
    MOST_MB = 1 << 26
};

/* The options of sbatch that have a key, and those that would take a task out of cusweep's hands.
 */
static const struct {
    const char *name, *letter, *key;
} reserved[] = {
    {"--partition", "-p", "partition"},
    {"--account", "-A", "account"},
    {"--time", "-t", "time"},
    {"--mem", NULL, "memory"},
    {"--mem-per-cpu", NULL, "memory"},
    {"--mem-per-gpu", NULL, "memory"},
    {"--cpus-per-task", "-c", "cores"},
    {"--array", "-a", NULL},
    {"--chdir", "-D", NULL},
    {"--clusters", "-M", NULL},
    {"--error", "-e", NULL},
    {"--export", NULL, NULL},
    {"--job-name", "-J", NULL},
    {"--nodes", "-N", NULL},
    {"--ntasks", "-n", NULL},
    {"--open-mode", NULL, NULL},
    {"--output", "-o", NULL},
    {"--test-only", NULL, NULL},
    {"--wait", "-W", NULL},
    {"--wrap", NULL, NULL},
};

static bool read_count(long *out, const reader *r, const node *map, const char *key, long most)
{
    const node *n = node_get(map, key);
    if (!n) {
        return true;
    }
    *out = spelling_only(n->text, DIGITS) ? strtol(n->text, NULL, 10) : 0;
    return (*out >= 1 && *out <= most) ||
           mistake(r, n->at, "%s must be a whole number from 1 to %ld", key, most);
}

/* As for Slurm, the units are powers of 1024. */
static bool read_memory(long *out, const reader *r, const node *n)
{
    static const char units[] = "mgt";
    static const char *const endings[] = {"", "b", "ib", NULL};
    if (!n) {
        return true;
    }
    const char *text = spelling_fold(r->a, n->text);
    char *end = NULL;
    double amount = strtod(text, &end);
    bool is_decimal = end == text + strspn(text, DIGITS ".");
    end += strspn(end, " ");
    const char *unit = is_decimal && *end ? strchr(units, *end) : NULL;
    double mb = unit && text_among(end + 1, endings) ? amount * (1 << 10 * (unit - units)) : 0;
    if (mb < 1 || mb > MOST_MB) {
        return mistake(r, n->at, "memory must be from 1M to 64T; write it like 512M or 16G");
    }
    *out = (long)mb;
    return true;
}

static bool read_word(const char **out, const reader *r, const node *map, const char *key)
{
    const node *n = node_get(map, key);
    return !n || (node_text(out, r, n, key) && placeholders_check(r, n, NULL) &&
                  (!strpbrk(n->text, " \t\r\n") ||
                   mistake(r, n->at, "%s must be one word; join several with commas", key)));
}

static bool check_option(const reader *r, const node *n, const char *word)
{
    const char *name = text_slice(r->a, word, strcspn(word, "= "));
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        if (text_equal(name, reserved[i].name) ||
            (reserved[i].letter && text_starts(word, reserved[i].letter))) {
            return reserved[i].key
                       ? mistake(r, n->at, "%s has a key of its own; write %s: instead",
                                 reserved[i].name, reserved[i].key)
                       : mistake(r, n->at, "cusweep must control %s; leave it out of args",
                                 reserved[i].name);
        }
    }
    return true;
}

static bool read_options(text_list *out, const reader *r, const node *list)
{
    for (size_t i = 0; i < node_length(list); i++) {
        const node *n = node_item(list, i);
        const char *text = NULL;
        if (!node_text(&text, r, n, "an item of args") || !placeholders_check(r, n, NULL)) {
            return false;
        }
        text_list words = n == list ? text_words(r->a, text) : (text_list){&text, 1};
        for (size_t j = 0; j < words.count; j++) {
            if (!check_option(r, n, words.items[j])) {
                return false;
            }
        }
        text_list_extend(r->a, out, &words);
    }
    return out->count == 0 || out->items[0][0] == '-' ||
           mistake(r, list->at, "args must be options of sbatch, like --qos=short");
}

static bool add_request(matrix_slurm *out, matrix_slurm_request asked, const reader *r,
                        const node *map)
{
    bool fine = read_word(&asked.partition, r, map, "partition") &&
                read_word(&asked.account, r, map, "account") &&
                read_word(&asked.gres, r, map, "gres") &&
                reader_duration(&asked.time_s, r, node_get(map, "time"), "time") &&
                read_memory(&asked.memory_mb, r, node_get(map, "memory")) &&
                read_count(&asked.cores, r, map, "cores", MOST_CORES) &&
                read_options(&asked.args, r, node_get(map, "args"));
    asked.gres = text_equal(asked.gres, "none") ? NULL : asked.gres;
    LIST_ADD(r->a, out, asked);
    return fine;
}

static bool read_gpus(matrix_slurm *out, const reader *r, const node *list)
{
    static const char *const keys[] = {"gres",   "partition", "account", "time",
                                       "memory", "cores",     "args",    NULL};
    const matrix_slurm_request inherited = {
        .partition = out->items[0].partition, .account = out->items[0].account, .gres = "gpu:1"};
    for (size_t i = 0; i < node_length(list); i++) {
        if (!node_check_keys(r, node_item(list, i), "gpu", keys) ||
            !add_request(out, inherited, r, node_item(list, i))) {
            return false;
        }
    }
    return true;
}

static bool read_scratch(const char **out, const reader *r, const node *n)
{
    return !n || (node_text(out, r, n, "scratch") && placeholders_check(r, n, NULL) &&
                  ((strchr("/$", **out) && !strpbrk(*out, "\"`\\()\n")) ||
                   mistake(r, n->at,
                           "scratch must be an absolute path, in which only variables are "
                           "expanded; write one like /scratch/$USER")));
}

static bool slurm_read(const struct matrix_slurm **out, const reader *r, const node *n)
{
    static const char *const keys[] = {"partition", "account",  "time", "memory",  "cores", "args",
                                       "jobs",      "attempts", "poll", "scratch", "gpu",   NULL};
    matrix_slurm *read = arena_alloc(r->a, 1, sizeof *read);
    *read = (matrix_slurm){
        .jobs = DEFAULT_JOBS, .attempts = DEFAULT_ATTEMPTS, .poll_s = DEFAULT_POLL_S};
    *out = read;
    return node_check_keys(r, n, "slurm", keys) &&
           add_request(read, (matrix_slurm_request){0}, r, n) &&
           read_count(&read->jobs, r, n, "jobs", MOST_JOBS) &&
           read_count(&read->attempts, r, n, "attempts", MOST_ATTEMPTS) &&
           reader_duration(&read->poll_s, r, node_get(n, "poll"), "poll") &&
           read_scratch(&read->scratch, r, node_get(n, "scratch")) &&
           read_gpus(read, r, node_get(n, "gpu"));
}

/* Reads the top level of a matrix file, its name and its source. */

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
    const node *origin = node_get(root, "source");
    bool is_short = origin && origin->kind == NODE_TEXT;
    if (!is_short && !node_check_keys(r, origin, "source", keys)) {
        return false;
    }
    const node *url = is_short ? origin : node_get(origin, "url");
    if (!url) {
        return mistake(r, origin ? origin->at : root->at,
                       "\"source\" must say what to build; write source: URL, or source: . for "
                       "this file's folder");
    }
    return read_url(&out->url, r, url) && read_line(&out->ref, r, node_get(origin, "ref"), "ref") &&
           read_subdir(&out->subdir, r, node_get(origin, "subdir")) &&
           read_skipped(&out->skip_submodules, r, node_get(origin, "skip-submodules"));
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
