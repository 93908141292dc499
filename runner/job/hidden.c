#include "job/hidden.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "recipe/recipe.h"
#include "sandbox/bubblewrap.h"

enum {
    MOST_PATHS = 64,
    MOST_WORDS = 64,
    MOST_SCRIPTS = 2000,
    LARGEST_SCRIPT = 256 << 10
};

typedef struct {
    hidden_paths *h;
    const char *root;
    text_list wanted;
    long scripts;
    const char *holder;
} search;

bool hidden_from_build(const hidden_paths *h, const char *path)
{
    SCOPED_ARENA(a);
    if (path_below(path, h->w->inside) || !view_lacks(h->view, path)) {
        return false;
    }
    /* The build's own /tmp may have a file of the same name as the machine's. */
    const char *below = view_temporary(h->view, path_absolute(a, NULL, path));
    return !below || !path_exists(path_join(a, path_join(a, h->w->outside, WORK_TMP), below));
}

const char *hidden_add_named(hidden_paths *h, const char *text)
{
    SCOPED_ARENA(a);
    text_list named = named_in(a, text);
    const char *first = NULL;
    for (size_t i = 0; i < named.count; i++) {
        const char *path = named.items[i];
        if (!hidden_from_build(h, path) || named_begins_another(a, &named, path)) {
            continue;
        }
        if (h->paths.count < MOST_PATHS && !text_list_has(&h->paths, path)) {
            text_list_add(h->w->a, &h->paths, text_copy(h->w->a, path));
        }
        first = first ? first : text_copy(h->w->a, path);
    }
    return first;
}

/* Tells a name from the words of the sentence around it, and from the tool that speaks. */
static bool is_subject(const char *text, const char *word, size_t size)
{
    static const char *const before[] = {"'", "\"", "`", "\u2018", "find "};
    static const char *const after[] = {": not found", ": command not found", ": No such file"};
    bool marked = strcspn(word, "./") + 1 < size;
    for (size_t i = 0; i < COUNT_OF(before); i++) {
        size_t length = strlen(before[i]);
        marked |= (size_t)(word - text) >= length && text_starts(word - length, before[i]);
    }
    for (size_t i = 0; i < COUNT_OF(after); i++) {
        marked |= text_starts(word + size, after[i]);
    }
    return marked && word[0] != '/';
}

static text_list wanted_by(arena *a, const char *complaint)
{
    static const char separators[] = " :;,'\"`<>()\u2018\u2019";
    /* The place that a compiler puts before its message is not what it misses. */
    const char *marker = strstr(complaint, "error:");
    const char *at = marker ? marker : complaint;
    text_list wanted = {0};
    while (*(at += strspn(at, separators)) && wanted.count < MOST_WORDS) {
        size_t size = strcspn(at, separators);
        size_t flag = text_starts(at, "-l") ? strlen("-l") : 0;
        if (is_subject(complaint, at, size)) {
            text_list_add_once(a, &wanted, text_slice(a, at + flag, size - flag));
        }
        at += size;
    }
    return wanted;
}

static bool is_file(const char *path)
{
    return path_exists(path) && !path_is_folder(path);
}

static bool holds(const char *folder, const text_list *wanted)
{
    static const char *const places[] = {"", "include/", "bin/", "lib/", "lib64/"};
    static const char *const forms[] = {"@",
                                        "lib@.so",
                                        "lib@.a",
                                        "@.py",
                                        "@/__init__.py",
                                        "@Config.cmake",
                                        "Find@.cmake",
                                        "cmake/@/@Config.cmake"};
    SCOPED_ARENA(a);
    for (size_t i = 0; i < wanted->count; i++) {
        for (size_t j = 0; j < COUNT_OF(forms); j++) {
            const char *name = text_replace(a, forms[j], "@", wanted->items[i]);
            for (size_t k = 0; k < COUNT_OF(places); k++) {
                if (is_file(text_format(a, "%s/%s%s", folder, places[k], name))) {
                    return true;
                }
            }
        }
    }
    return false;
}

/* Whether one of the wanted paths leads through a link of this name, to a file. */
static bool leads_through(const char *name, const char *destination, const text_list *wanted)
{
    SCOPED_ARENA(a);
    for (size_t i = 0; i < wanted->count; i++) {
        for (const char *at = wanted->items[i]; *at; at += strcspn(at, "/"), at += *at == '/') {
            const char *rest = path_below(at, name);
            if (rest && path_exists(*rest ? path_join(a, destination, rest) : destination)) {
                return true;
            }
        }
    }
    return false;
}

static void consider_link(search *s, const char *path)
{
    char destination[PATH_MAX] = {0};
    if (readlink(path, destination, sizeof destination - 1) > 0 && destination[0] == '/' &&
        hidden_from_build(s->h, destination) &&
        (leads_through(path_name(path), destination, &s->wanted) ||
         holds(destination, &s->wanted))) {
        s->holder = text_copy(s->h->w->a, destination);
    }
}

static bool consider(void *context, const char *relative, const struct stat *info)
{
    search *s = context;
    SCOPED_ARENA(a);
    const char *path = path_join(a, s->root, relative);
    if (S_ISLNK(info->st_mode) && !s->holder) {
        consider_link(s, path);
    } else if (S_ISREG(info->st_mode) && info->st_size <= LARGEST_SCRIPT &&
               recipe_is_build_file(relative) && s->scripts++ < MOST_SCRIPTS) {
        const char *text = workspace_read(a, s->root, path);
        text_list lines = text_split(a, text ? text : "", "\n");
        for (size_t i = 0; i < lines.count; i++) {
            hidden_add_named(s->h, lines.items[i]);
        }
    }
    return !s->holder && !text_equal(path_name(relative), ".git");
}

const char *hidden_find_holder(hidden_paths *h, const char *complaint)
{
    SCOPED_ARENA(a);
    search s = {.h = h,
                .root = path_join(a, h->w->outside, WORK_SOURCE),
                .wanted = wanted_by(a, complaint)};
    folder_walk(s.root, consider, &s);
    for (size_t i = 0; !s.holder && i < h->paths.count; i++) {
        s.holder = holds(h->paths.items[i], &s.wanted) ? h->paths.items[i] : NULL;
    }
    return s.holder;
}
