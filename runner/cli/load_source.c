#include <unistd.h>

#include "base/file.h"
#include "base/layout.h"
#include "build/recipe.h"
#include "cli/load.h"
#include "cli/load_axes.h"
#include "report/report.h"
#include "source/source.h"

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

static bool pin_source(source *out, const run_options *asked, const matrix *m, error *err)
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
                                    .progress = terminal_is_live(stderr)};
    if (!source_resolve(out, asked->a, &request, err)) {
        return false;
    }
    warn_once(&out->warnings);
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
           (m->build.recipe || m->build.prepare ||
            error_set(err, STATUS_USAGE,
                      "no CMakeLists.txt, Makefile or setup.py is in %s; set source.subdir, or say "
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
    return pin_source(out, asked, m, err) && choose_recipe(m, out, top, err) &&
           load_check_axes(m, out, top, err);
}
