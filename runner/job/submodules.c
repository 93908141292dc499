#include "job/submodules.h"

#include <string.h>

#include "base/file.h"
#include "job/checkout_search.h"
#include "job/lack.h"
#include "job/log.h"

typedef struct {
    const char *root;
    text_list *found;
    arena *a;
} empty_folders;

static bool note_empty(void *context, const char *relative, const struct stat *info)
{
    const empty_folders *all = context;
    SCOPED_ARENA(a);
    if (S_ISDIR(info->st_mode) && folder_list(a, path_join(a, all->root, relative)).count == 0) {
        text_list_add(all->a, all->found, text_copy(all->a, relative));
    }
    return !text_equal(path_name(relative), ".git");
}

text_list submodules_left_empty(const workspace *w)
{
    text_list found = {0};
    const char *root = workspace_outside(w, WORK_SOURCE);
    /* git has no other empty folders. */
    if (w->order->source.commit) {
        folder_walk(root, note_empty, &(empty_folders){root, &found, w->a});
    }
    return found;
}

static bool is_mentioned(const workspace *w, const char *submodule)
{
    SCOPED_ARENA(a);
    checkout_search use = {.paths = ""};
    text_list_add(a, &use.traces, submodule);
    return checkout_shows(w, use);
}

static bool is_named(arena *a, const result *r, const char *passage, const char *path)
{
    return strstr(r->evidence, path) || strstr(passage, path) ||
           (r->cause == CAUSE_MISSING_HEADER &&
            strstr(r->evidence, text_format(a, " %s", path_name(path)))) ||
           (strcasestr(r->evidence, "submodule") && strstr(r->evidence, path_name(path)));
}

/* Those that the complaint names, or else those that may have what it misses. */
static text_list wanted(const result *r, const workspace *w, const text_list *empty,
                        const char *missed)
{
    arena *a = w->a;
    const char *passage = log_cmake_error(a, w->order->log, r->line);
    text_list found = {0};
    EACH(path, empty) {
        text_list_add_all(a, &found, is_named(a, r, passage, *path) ? *path : NULL, NULL);
    }
    if (found.count > 0) {
        return found;
    }
    if (strcasestr(r->evidence, "submodule")) {
        return *empty;
    }
    bool strange = r->cause == CAUSE_MISSING_HEADER && lack_is_strange_header(w, missed);
    const char *stem =
        r->cause == CAUSE_MISSING_HEADER && missed ? text_after(a, missed, "header ", "./") : NULL;
    EACH(path, empty) {
        /* The project may once have had a copy of its own. */
        bool fits = strange || (stem && *stem && text_starts(path_name(*path), stem));
        text_list_add_all(a, &found, fits && is_mentioned(w, *path) ? *path : NULL, NULL);
    }
    return found;
}

void submodules_excuse(result *r, const workspace *w, const text_list *empty, const char *missed)
{
    bool misses = r->cause == CAUSE_MISSING_HEADER || r->cause == CAUSE_SOURCE_ERROR ||
                  r->cause == CAUSE_LIBRARY_NOT_FOUND || r->cause == CAUSE_UNKNOWN;
    const text_list paths = r->verdict == VERDICT_FAIL && misses && empty->count > 0
                                ? wanted(r, w, empty, missed)
                                : (text_list){0};
    if (paths.count > 0) {
        r->verdict = VERDICT_ERROR;
        r->cause = CAUSE_DEPENDENCY_MISSING;
        r->advice =
            text_format(w->a,
                        "The build needs the submodule %s, which is left empty. Take it out of "
                        "source.skip-submodules, give it an address in .gitmodules, or "
                        "initialise it in a local clone.",
                        text_list_join(w->a, &paths, " or "));
    }
}
