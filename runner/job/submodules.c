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

void submodules_excuse(result *r, const workspace *w, const text_list *empty, const char *missed)
{
    arena *a = w->a;
    bool misses = r->cause == CAUSE_MISSING_HEADER || r->cause == CAUSE_SOURCE_ERROR ||
                  r->cause == CAUSE_LIBRARY_NOT_FOUND || r->cause == CAUSE_UNKNOWN;
    bool strange = empty->count > 0 && r->verdict == VERDICT_FAIL &&
                   r->cause == CAUSE_MISSING_HEADER && lack_is_strange_header(w, missed);
    const char *passage =
        empty->count > 0 && misses ? log_cmake_error(a, w->order->log, r->line) : "";
    for (size_t i = 0; r->verdict == VERDICT_FAIL && misses && i < empty->count; i++) {
        const char *path = empty->items[i];
        bool by_name = r->cause == CAUSE_MISSING_HEADER &&
                       (strstr(r->evidence, text_format(a, " %s", path_name(path))) ||
                        (strange && is_mentioned(w, path)));
        by_name |= strcasestr(r->evidence, "submodule") &&
                   (empty->count == 1 || strstr(r->evidence, path_name(path)));
        if (by_name || strstr(r->evidence, path) || strstr(passage, path)) {
            r->verdict = VERDICT_ERROR;
            r->cause = CAUSE_DEPENDENCY_MISSING;
            r->advice =
                text_format(a,
                            "The build needs the submodule %s, which is left empty. Take it out of "
                            "source.skip-submodules, give it an address in .gitmodules, or "
                            "initialise it in a local clone.",
                            path);
        }
    }
}
