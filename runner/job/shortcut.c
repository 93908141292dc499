#include "job/shortcut.h"

#include <string.h>

#include "base/file.h"
#include "job/checkout_search.h"

#define OBJECT_RULE ".cu.o: "

text_list shortcut_command(const workspace *w, const char *tree)
{
    arena *a = w->a;
    checkout_search wanted = {.paths = "", .within = "*/CMakeFiles/*.dir/build.make"};
    text_list_add(a, &wanted.traces, OBJECT_RULE);
    const char *found = checkout_shows(w, wanted);
    const char *root = workspace_outside(w, WORK_SOURCE);
    const char *path = found ? path_join(a, root, found) : NULL;
    const char *rules =
        path ? path_below(path, path_absolute(a, workspace_outside(w, w->project), tree)) : NULL;
    const char *text = rules ? workspace_read(a, root, path) : NULL;
    const char *end = text ? strstr(text, OBJECT_RULE) : NULL;
    const char *before = end ? memrchr(text, '\n', (size_t)(end - text)) : NULL;
    text_list words = {0};
    if (before) {
        const char *object =
            text_slice(a, before + 1, (size_t)(end - before - 1) + strlen(".cu.o"));
        text_list_add_all(a, &words, "make", "-C", tree, "-f", rules, "--",
                          text_replace(a, object, "\\ ", " "), NULL);
    }
    return words;
}
