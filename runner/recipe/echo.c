#include "recipe/echo.h"

#include <string.h>

#include "base/file.h"

#define BY_CMAKE "\n\t@$(CMAKE_COMMAND) -E cmake_echo_color "
#define COUNTING "\n\t$(CMAKE_COMMAND) -E cmake_progress_start "
#define LAST_OPTION " --progress-num="

static buffer with_echo(arena *a, const char *text)
{
    buffer changed = {0};
    for (const char *line; (line = strstr(text, BY_CMAKE));) {
        size_t size = 1 + strcspn(line + 1, "\n");
        const char *option = memmem(line, size, LAST_OPTION, strlen(LAST_OPTION));
        const char *words =
            option ? memchr(option + 1, ' ', size - 1 - (size_t)(option - line)) : NULL;
        buffer_add(a, &changed, text, (size_t)((words ? line : line + size) - text));
        buffer_print(a, &changed, "%s", words ? "\n\t@echo" : "");
        text = words ? words : line + size;
    }
    buffer_add(a, &changed, text, strlen(text));
    return changed;
}

static bool rewrite(void *tree, const char *relative, const struct stat *info)
{
    static const char *const generated[] = {"build.make", "Makefile2", "Makefile", NULL};
    SCOPED_ARENA(a);
    const char *path = path_join(a, tree, relative);
    const char *text = S_ISREG(info->st_mode) && text_among(path_name(relative), generated)
                           ? workspace_read(a, tree, path)
                           : NULL;
    if (text && (strstr(text, BY_CMAKE) || strstr(text, COUNTING))) {
        const buffer changed = with_echo(a, text_replace(a, text, COUNTING, "\n\t@: "));
        error ignored;
        file_write(path, changed.data, changed.size, &ignored);
    }
    /* A download has build trees of its own, which are done. */
    return !text_ends(relative, "-subbuild");
}

void echo_progress(const workspace *w, const char *tree)
{
    char *folder = path_join(w->a, workspace_outside(w, w->project), tree);
    if (!path_link(w->a, folder)) {
        folder_walk(folder, rewrite, folder);
    }
}
