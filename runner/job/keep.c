#include "job/keep.h"

#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/map.h"
#include "base/masker.h"
#include "base/packed.h"
#include "proof/artifacts.h"
#include "sandbox/secrets.h"

typedef struct {
    const workspace *w;
    result *r;
    const char *top;  /* the folder that is being searched */
    bool only_wheels; /* those that the recipe made */
    text_list met, secrets;
    text_map *found; /* from the path that a file is kept under to where it is */
} keeper;

static void note_unkept(const keeper *k, const char *why)
{
    text_list_add(k->w->a, &k->r->notes, text_format(k->w->a, UNKEPT_NOTE "%s", why));
}

/* A pattern that names a folder takes all that is in it. */
static bool names(const char *pattern, const char *relative, bool only_wheels)
{
    SCOPED_ARENA(a);
    if (text_equal(pattern, KEEP_WHEEL) && text_ends(relative, ".whl")) {
        return true;
    }
    return !only_wheels && artifacts_match(text_format(a, "%s/**", pattern), relative);
}

static bool consider(void *context, const char *relative, const struct stat *info)
{
    keeper *k = context;
    const workspace *w = k->w;
    SCOPED_ARENA(a);
    if (S_ISDIR(info->st_mode)) {
        return !text_equal(path_name(relative), ".git");
    }
    bool own_wheel =
        text_equal(w->order->build.recipe, "torch") || text_equal(w->order->build.recipe, "python");
    EACH(pattern, &w->order->build.keep) {
        if ((own_wheel && !k->only_wheels && text_equal(*pattern, KEEP_WHEEL)) ||
            !names(*pattern, relative, k->only_wheels)) {
            continue;
        }
        /* A link counts where it leads to one of the build's own files. */
        const char *real = path_real(a, path_join(a, k->top, relative));
        const char *below = real ? path_below(real, w->outside) : NULL;
        struct stat end;
        if (below && !workspace_is_furnished(below) && stat(real, &end) == 0 &&
            S_ISREG(end.st_mode)) {
            text_list_add_once(w->a, &k->met, *pattern);
            if (!map_has(k->found, relative)) {
                map_set(k->found, relative, text_copy(w->a, real));
            }
        }
    }
    return false;
}

static void search(keeper *k, const char *folder, bool only_wheels)
{
    k->top = workspace_outside(k->w, folder);
    k->only_wheels = only_wheels;
    folder_walk(k->top, consider, k);
}

/* What a file that is to be kept has in it. */
typedef struct {
    const keeper *k;
    bool secret;
    text_list other_targets;
} contents;

/* The proof lets a project add targets of its own, and looks only at `build.artifacts`. */
static void inspect(void *context, const char *name, const char *path)
{
    contents *found = context;
    const keeper *k = found->k;
    SCOPED_ARENA(a);
    found->secret |=
        secrets_in_file(&k->secrets, path) || !text_equal(masker_text(a, &k->secrets, name), name);
    const binary code = binary_read(a, path);
    const text_list parts = text_split(a, k->w->order->target, "+");
    EACH(piece, &code.images) {
        if (piece->has_code && !piece->relocatable && !text_list_has(&parts, piece->target)) {
            text_list_add_once(k->w->a, &found->other_targets, text_copy(k->w->a, piece->target));
        }
    }
}

static bool store(const keeper *k, const char *name, const char *real, error *err)
{
    arena *a = k->w->a;
    contents found = {.k = k};
    inspect(&found, name, real);
    bool whole = packed_visit(real, k->w->outside, inspect, &found);
    const char *why = !kept_path_is_fit(name) ? "has a name that " KEPT_SUMS " cannot list"
                      : found.secret          ? "holds a secret"
                      : !whole && k->secrets.count > 0
                          ? "cannot be unpacked, to search it for secrets"
                          : NULL;
    if (why) {
        note_unkept(k, text_format(a, "%s %s", name, why));
        return true;
    }
    if (found.other_targets.count > 0) {
        text_list_add(a, &k->r->notes,
                      text_format(a, "the kept %s has code for %s, which the cell does not name",
                                  name, text_list_join(a, &found.other_targets, ", ")));
    }
    struct stat info;
    const char *digest = stat(real, &info) == 0 ? digest_file(a, real) : NULL;
    if (!digest) {
        return error_system(err, "cannot read %s", name);
    }
    const kept_file file = {name, info.st_size, digest, (info.st_mode & S_IXUSR) != 0};
    const char *place = path_join(a, k->w->order->state, kept_file_place(a, &file));
    LIST_ADD(a, &k->r->kept, file);
    return text_equal(digest_file(a, place), digest) || file_copy(real, place, 0666, err);
}

void keep_files(result *r, const workspace *w)
{
    const text_list *patterns = &w->order->build.keep;
    if (r->verdict != VERDICT_PASS || patterns->count == 0) {
        return;
    }
    keeper k = {
        .w = w, .r = r, .secrets = secrets_values(w->a, &w->order->build), .found = map_new(w->a)};
    search(&k, WORK_WHEELS, true);
    search(&k, w->project, false);
    search(&k, WORK_SITE, false);
    EACH(pattern, patterns) {
        if (!text_list_has(&k.met, *pattern)) {
            note_unkept(&k, text_format(w->a, "no file matches \"%s\" under build.keep", *pattern));
        }
    }
    const text_list *paths = &k.found->keys;
    if (paths->count > KEPT_MAX_FILES) {
        note_unkept(
            &k, text_format(
                    w->a, "build.keep names %zu files, and the limit is %d; pack them in the build",
                    paths->count, KEPT_MAX_FILES));
        return;
    }
    EACH(path, paths) {
        error err;
        if (!store(&k, *path, map_get(k.found, *path), &err)) {
            stage reached = r->stage;
            *r = result_from_error(w->a, &err, CAUSE_WORKER_LOST);
            r->stage = reached;
            return;
        }
    }
}
