#include "job/checkout_search.h"

#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "recipe/recipe.h"

enum {
    LARGEST_SEARCHED = 1 << 20
};

typedef struct {
    arena *a;
    const char *root;
    const checkout_search *wanted;
    const char *found;
} walk;

static bool look_at(void *context, const char *relative, const struct stat *info)
{
    walk *state = context;
    const checkout_search *s = state->wanted;
    SCOPED_ARENA(a);
    if (state->found || !S_ISREG(info->st_mode)) {
        return !state->found && !text_equal(path_name(relative), ".git");
    }
    bool fits = fnmatch(s->paths, relative, FNM_EXTMATCH | FNM_CASEFOLD) == 0 ||
                (s->folder && strstr(text_format(a, "/%s", relative), s->folder));
    bool is_code = (s->within ? fnmatch(s->within, relative, FNM_EXTMATCH) == 0
                              : recipe_is_build_file(relative) || recipe_is_source(relative)) &&
                   text_split(a, relative, "/").count > s->least_depth;
    const char *text = s->traces.count > 0 && is_code && info->st_size <= LARGEST_SEARCHED
                           ? workspace_read(a, state->root, path_join(a, state->root, relative))
                           : NULL;
    for (size_t i = 0; text && i < s->traces.count; i++) {
        fits |= strstr(text, s->traces.items[i]) != NULL;
    }
    state->found = fits ? text_copy(state->a, relative) : NULL;
    return false;
}

const char *checkout_shows(const workspace *w, checkout_search wanted)
{
    walk state = {.a = w->a, .root = workspace_outside(w, WORK_SOURCE), .wanted = &wanted};
    folder_walk(state.root, look_at, &state);
    return state.found;
}
