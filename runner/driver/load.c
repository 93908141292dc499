#include "driver/load.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/layout.h"
#include "matrix/unread.h"
#include "plan/shard.h"
#include "recipe/recipe.h"
#include "report/report.h"
#include "sandbox/secrets.h"
#include "source/source.h"
#include "store/sharing.h"
#include "toolchain/toolchain.h"

/* The axes that only the project's files can show to be unread. */

enum {
    LARGEST_SOURCE = 8 << 20
};

typedef struct {
    const source *pinned;
    const char *top;
    bool found;
    error trouble;
} search;

/* Prose may name torch, and so does a matrix file that has the axis. */
static bool is_code(const char *name)
{
    static const char *const endings[] = {".md", ".rst", ".yaml", ".yml", ".json", ".html"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (text_ends(name, endings[i])) {
            return false;
        }
    }
    return !text_equal(name, ".git") && !text_starts(name, "README");
}

static bool look_at(void *context, const char *relative, const struct stat *info)
{
    SCOPED_ARENA(a);
    search *s = context;
    if (s->found || !is_code(path_name(relative))) {
        return false;
    }
    if (S_ISREG(info->st_mode) && info->st_size <= LARGEST_SOURCE) {
        const char *text = file_read(a, NULL, path_join(a, s->top, relative), &s->trouble);
        s->found = text && unread_names_torch(text);
    }
    return true;
}

static bool project_uses_torch(void *context)
{
    search *s = context;
    if (folder_remove(s->top, &s->trouble) && source_checkout(s->pinned, s->top, &s->trouble)) {
        folder_walk(s->top, look_at, s);
        folder_remove(s->top, &s->trouble);
    }
    return s->found;
}

/* For a matrix whose recipe has been detected. It may check the source out at `scratch`, and
 * removes that again. */
static bool load_check_axes(const matrix *m, const source *pinned, const char *scratch, error *err)
{
    search s = {.pinned = pinned, .top = scratch};
    bool read = unread_check_project(m, project_uses_torch, &s, err);
    if (!read && s.trouble.status != STATUS_OK) {
        *err = s.trouble;
    }
    return read;
}

/* A bisect pins the source again for each of its steps. */
static void warn_once(const text_list *warnings)
{
    static arena *kept;
    static text_list said;
    kept = kept ? kept : arena_new();
    for (size_t i = 0; i < warnings->count; i++) {
        if (!text_list_has(&said, warnings->items[i])) {
            text_list_add(kept, &said, text_copy(kept, warnings->items[i]));
            load_warn(&(text_list){.items = warnings->items + i, .count = 1});
        }
    }
}

bool load_pinned(source *out, const run_options *asked, const matrix *m, error *err)
{
    const char *ref = asked->ref;
    bool worktree = asked->worktree;
    const source_request request = {.url = m->url,
                                    .ref = ref || worktree ? ref : m->ref,
                                    .subdir = m->subdir,
                                    .worktree = worktree,
                                    .token = asked->token,
                                    .skip_submodules = m->skip_submodules,
                                    .mirrors = path_join(asked->a, asked->state, "mirrors"),
                                    .state = asked->state,
                                    .matrix = m->path,
                                    .progress = terminal_is_live(stderr)};
    if (!source_resolve(out, asked->a, &request, err)) {
        return false;
    }
    warn_once(asked->quiet ? &(text_list){0} : &out->warnings);
    return true;
}

/* Where `build.prepare` may yet make the build files, each build looks again. */
static bool choose_recipe(matrix *m, const source *pinned, const char *top, error *err)
{
    SCOPED_ARENA(a);
    if (m->build.recipe) {
        return true;
    }
    if (!folder_remove(top, err) || !source_checkout(pinned, top, err)) {
        return false;
    }
    m->build.recipe = recipe_detect(a, path_join(a, top, pinned->subdir));
    return folder_remove(top, err) &&
           (m->build.recipe || m->build.prepare || m->build.fetch ||
            error_set(err, STATUS_USAGE,
                      "no CMakeLists.txt, Makefile or setup.py, nor any other build file, is in "
                      "%s; set source.subdir, or say "
                      "how to build with build.command",
                      path_join(a, pinned->url, pinned->subdir)));
}

bool load_source(source *out, const run_options *asked, matrix *m, error *err)
{
    if (asked->ref && asked->worktree) {
        return error_set(err, STATUS_USAGE,
                         "--worktree builds the files as they are, so it takes no --ref");
    }
    const char *top =
        layout_work(asked->a, asked->state, text_format(asked->a, "look-%ld", (long)getpid()));
    return load_pinned(out, asked, m, err) && choose_recipe(m, out, top, err) &&
           load_check_axes(m, out, top, err);
}

/* The state folder, which one process at a time may change. */

/* It may hold the draft that a kill left of its first file. */
static bool is_new(arena *a, const char *state)
{
    text_list names = folder_list(a, state);
    for (size_t i = 0; i < names.count; i++) {
        if (!text_starts(names.items[i], ".gitignore.") || !text_ends(names.items[i], ".tmp")) {
            return false;
        }
    }
    return true;
}

static bool make_folder(arena *a, const char *state, error *err)
{
    /* The folder usually lies inside the user's repository. */
    static const char ignore_all[] = "*\n";
    return !is_new(a, state) ||
           (folder_make(state, err) &&
            file_write(path_join(a, state, ".gitignore"), ignore_all, strlen(ignore_all), err));
}

/* A sweep writes into these, so it does not move into a folder that has them for other things. */
static bool check_unused(arena *a, const char *state, error *err)
{
    static const char *const needed[] = {"work", "logs", "artifacts", "slurm", "writer"};
    if (path_exists(path_join(a, state, "lock")) ||
        path_exists(path_join(a, state, "results.db"))) {
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        const char *path = path_join(a, state, needed[i]);
        /* An empty one may be a scratch disk that was mounted there. */
        if (path_is_folder(path) ? folder_list(a, path).count > 0 : path_exists(path)) {
            return error_set(err, STATUS_USAGE,
                             "%s has its own %s; give --state a new or empty folder", state,
                             needed[i]);
        }
    }
    return true;
}

bool state_prepare(const run_options *asked, error *err)
{
    arena *a = asked->a;
    const char *state = asked->state;
    const char *lock = path_join(a, state, "lock");
    if (!make_folder(a, state, err) || !check_unused(a, state, err)) {
        return false;
    }
    if (path_exists(lock) || path_exists(path_join(a, state, "results.db"))) {
        return true;
    }
    int made = open(lock, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    return (made >= 0 && close(made) == 0) || error_system(err, "cannot make %s", lock);
}

/* After an attempt that failed: whether to make another, which may wait. */
static bool may_wait(const run_options *asked, const char *holder, bool told, error *err)
{
    const char *state = asked->state;
    if (err->system_code != EWOULDBLOCK) {
        return false;
    }
    if (!asked->wait) {
        return error_set(err, STATUS_NO_ANSWER,
                         "%s is using %s; add --wait to wait for it, or choose another --state",
                         holder, state);
    }
    *err = (error){0};
    if (!told) {
        fprintf(stderr, "waiting for the run that is using %s\n", state);
    }
    return true;
}

bool state_claim(const run_options *asked, error *err)
{
    arena *a = asked->a;
    const char *state = asked->state;
    const char *lock = path_join(a, state, "lock");
    if (!state_prepare(asked, err)) {
        return false;
    }
    if (!file_lock(a, lock, false, err) &&
        !(may_wait(asked, "another run", false, err) && file_lock(a, lock, true, err))) {
        return false;
    }
    for (bool told = false; !sharing_take_lease(a, state, lock, err); told = true) {
        if (!may_wait(asked, err->text, told, err)) {
            return false;
        }
    }
    return true;
}

typedef struct {
    arena *a;
    const matrix_pins *pins;
    bool install;
    text_list warnings;
} asker;

void load_warn(const text_list *warnings)
{
    for (size_t i = 0; i < warnings->count; i++) {
        fprintf(stderr, "cusweep: warning: %s\n", warnings->items[i]);
    }
}

/* Only a toolkit itself knows its targets. */
static text_list all_targets(asker *k, const text_list *cudas)
{
    text_list targets = {0};
    for (size_t i = 0; i < cudas->count; i++) {
        toolchain_request request = toolchain_request_for(k->pins, "cuda", cudas->items[i]);
        request.no_install = !k->install;
        toolchain cuda = {0};
        error err;
        if (!toolchain_provide(&cuda, k->a, &request, &err)) {
            text_list_add(
                k->a, &k->warnings,
                text_format(k->a, "`gencode: all` lacks the targets of one toolkit: %s", err.text));
        }
        text_list_merge(k->a, &targets, &cuda.targets);
    }
    text_list_sort(&targets);
    return targets;
}

static bool offer_all(text_list *out, void *context, const char *axis, const text_list *cudas,
                      error *err)
{
    asker *k = context;
    if (text_equal(axis, "gencode")) {
        *out = all_targets(k, cudas);
        return out->count > 0 || error_set(err, STATUS_NO_ANSWER,
                                           "`gencode: all` needs a toolkit to ask; install one "
                                           "with `cusweep toolchains install cuda-%s`",
                                           cudas->count > 0 ? cudas->items[0] : "latest");
    }
    *out = toolchain_offer(k->a, k->pins, axis, NULL, &k->warnings);
    return out->count > 0 || error_set(err, STATUS_NO_ANSWER,
                                       "no %s is on offer for `all`; see `cusweep doctor`", axis);
}

static const char *offer_exact(void *context, const char *axis, const char *value)
{
    asker *k = context;
    static const char *const known[] = {"gcc", "clang", "cuda", "torch", NULL};
    text_list newest = text_among(axis, known) && !torch_is_from_pip(value)
                           ? toolchain_offer(k->a, k->pins, axis, value, &k->warnings)
                           : (text_list){0};
    return newest.count > 0 ? newest.items[0] : NULL;
}

static bool read_matrix(matrix *out, arena *a, const char *path, const char *known_as, error *err)
{
    struct stat info;
    if (path_is_folder(path)) {
        return error_set(err, STATUS_USAGE,
                         "%s is a folder, not a matrix file; `cusweep init %s` writes one", path,
                         text_quote(a, path));
    }
    if (stat(path, &info) == 0 && info.st_size > MATRIX_MAX_BYTES) {
        return error_set(err, STATUS_USAGE,
                         "%s is larger than the %d MB that a matrix file may have", path,
                         MATRIX_MAX_BYTES >> 20);
    }
    size_t size = 0;
    const char *text = file_read(a, &size, path, err);
    if (!text) {
        err->status = STATUS_USAGE;
    }
    return text && matrix_parse(out, a, known_as, text, size, err) && unread_check_file(out, err) &&
           secrets_take(a, out, err);
}

bool load_matrix(loaded *out, const run_options *asked, const char *path, bool install, error *err)
{
    return load_matrix_as(out, asked, path, path, install, err);
}

bool load_matrix_as(loaded *out, const run_options *asked, const char *path, const char *known_as,
                    bool install, error *err)
{
    shard part;
    if (!shard_parse(&part, asked->shard, err) ||
        !read_matrix(&out->matrix, asked->a, path, known_as, err)) {
        return false;
    }
    load_warn(&out->matrix.warnings);
    asker k = {.a = asked->a, .pins = &out->matrix.pins, .install = install};
    const matrix_offer offer = {offer_all, offer_exact, &k};
    const text_list *only = &asked->only;
    bool expanded = matrix_expand(&out->grid, asked->a, &out->matrix, &offer, err) &&
                    (only->count == 0 || grid_select(&out->grid, only, &offer, err));
    load_warn(&k.warnings);
    if (expanded) {
        load_warn(&out->grid.warnings);
        shard_select(&out->grid, part);
    }
    return expanded;
}

bool load_may_choose(const run_options *asked, const grid *g, error *err)
{
    size_t selected = 0;
    EACH(c, g) {
        selected += c->selected;
    }
    return selected <= MOST_FORESEEN_CELLS || !(asked->sampled || asked->budget_s > 0) ||
           error_set(err, STATUS_USAGE,
                     "--budget and --sample take up to %d cells, not %zu; choose some with --only",
                     MOST_FORESEEN_CELLS, selected);
}
