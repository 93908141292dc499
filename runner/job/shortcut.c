#include "job/shortcut.h"

#include <string.h>

#include "base/file.h"

#define OBJECT_RULE ".cu.o: "
#define TARGET_GOAL ".dir/all"

/* The goals that a plain build comes to. A project may have others that it no longer keeps up. */
static text_list goals_of_all(arena *a, const char *rules)
{
    const text_list lines = text_split(a, rules ? rules : "", "\n");
    text_map *needs = map_new(a);
    EACH(line, &lines) {
        const char *colon = **line == '\t' ? NULL : strstr(*line, ": ");
        if (colon && text_ends(*line, "/all")) {
            const char *goal = text_slice(a, *line, (size_t)(colon - *line));
            if (map_add(needs, goal)) {
                map_set(needs, goal, arena_alloc(a, 1, sizeof(text_list)));
            }
            text_list_add(a, (text_list *)map_get(needs, goal), colon + strlen(": "));
        }
    }
    text_map *reached = map_new(a);
    map_add(reached, "all");
    for (size_t i = 0; i < reached->keys.count; i++) {
        const text_list *next = map_get(needs, reached->keys.items[i]);
        for (size_t j = 0; next && j < next->count; j++) {
            map_add(reached, next->items[j]);
        }
    }
    return reached->keys;
}

/* The first object of a CUDA source that these rules make, or NULL. */
static const char *cuda_object(arena *a, const char *rules)
{
    const char *end = rules ? strstr(rules, OBJECT_RULE) : NULL;
    const char *before = end ? memrchr(rules, '\n', (size_t)(end - rules)) : NULL;
    return before ? text_slice(a, before + 1, (size_t)(end - before - 1) + strlen(".cu.o")) : NULL;
}

text_list shortcut_command(const workspace *w, const char *tree)
{
    SCOPED_ARENA(a);
    const char *root = workspace_outside(w, WORK_SOURCE);
    const char *folder = path_absolute(a, workspace_outside(w, w->project), tree);
    const text_list goals =
        goals_of_all(a, workspace_read(a, root, path_join(a, folder, "CMakeFiles/Makefile2")));
    text_list words = {0};
    for (size_t i = 0; i < goals.count && words.count == 0; i++) {
        SCOPED_ARENA(scratch);
        const char *rules =
            path_join(a, path_parent(a, text_replace(a, goals.items[i], "\\ ", " ")), "build.make");
        const char *object =
            text_ends(goals.items[i], TARGET_GOAL)
                ? cuda_object(scratch, workspace_read(scratch, root, path_join(a, folder, rules)))
                : NULL;
        if (object) {
            text_list_add_all(w->a, &words, "make", "-C", tree, "-f", text_copy(w->a, rules), "--",
                              text_copy(w->a, text_replace(a, object, "\\ ", " ")), NULL);
        }
    }
    return words;
}
