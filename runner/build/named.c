#include "build/named.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "build/secrets.h"

#define SEPARATORS "\t\r\n=:;,&|<>()[]`"

static void add_pieces(arena *a, text_list *paths, const char *text, const char *separators)
{
    text_list words = text_split(a, text, separators);
    for (size_t i = 0; i < words.count; i++) {
        const char *path = strchr(words.items[i], '/');
        if (path &&
            fnmatch("?(-[BIL]|-isystem|-include|-idirafter)/[!/]*/[!$]*", words.items[i],
                    FNM_EXTMATCH) == 0 &&
            fnmatch("/@(dev|proc|sys)/*", path, FNM_EXTMATCH) != 0) {
            text_list_add_once(a, paths, path);
        }
    }
}

/* Where a path with spaces or an apostrophe ends is told by its quotes, or by the end of the text.
 */
text_list named_in(arena *a, const char *text)
{
    text_list paths = {0};
    if (!strchr(text, '/')) {
        return paths;
    }
    const char *plain = text_replace(a, text_replace(a, text, "\u2018", "\""), "\u2019", "\"");
    add_pieces(a, &paths, plain, SEPARATORS " '\"");
    text_list phrases = text_split(a, plain, SEPARATORS "'\"");
    for (size_t i = 0; i < phrases.count; i++) {
        const char *phrase = text_trim(a, phrases.items[i]);
        const char *after_words = strstr(phrase, " /");
        add_pieces(a, &paths, phrase, "");
        add_pieces(a, &paths, after_words ? after_words + 1 : "", "");
    }
    text_list words = text_words(a, plain);
    for (size_t i = 0; i < words.count; i++) {
        add_pieces(a, &paths, words.items[i], SEPARATORS);
    }
    return paths;
}

static text_list texts_of(arena *a, const matrix_build *build)
{
    text_list texts = {0};
    const char *const scripts[] = {build->prepare, build->command, build->check_load,
                                   build->check_gpu};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        text_list_add_all(a, &texts, scripts[i], NULL);
    }
    text_list_extend(a, &texts, &build->args);
    text_list_extend(a, &texts, &build->env);
    for (size_t i = 0; i < build->pass_env.count; i++) {
        const char *name = build->pass_env.items[i];
        text_list_add_all(a, &texts, text_list_has(&build->secrets, name) ? NULL : getenv(name),
                          NULL);
    }
    return texts;
}

bool named_begins_another(arena *a, const text_list *paths, const char *path)
{
    const char *start = text_format(a, "%s ", path);
    for (size_t i = 0; i < paths->count; i++) {
        if (text_starts(paths->items[i], start) && path_exists(paths->items[i])) {
            return true;
        }
    }
    return false;
}

text_list named_paths(arena *a, const matrix_build *build, bool loosely)
{
    const matrix_build revealed = secrets_reveal(a, build, NULL);
    text_list texts = texts_of(a, &revealed);
    text_list written = {0};
    for (size_t i = 0; i < texts.count; i++) {
        text_list more = named_in(a, texts.items[i]);
        text_list_merge(a, &written, &more);
    }
    text_list_merge(a, &written, &build->show);
    text_list paths = {0};
    for (size_t i = 0; i < written.count; i++) {
        const char *path = written.items[i];
        size_t fixed = strcspn(path, "$");
        if ((loosely || !path[fixed]) && !named_begins_another(a, &written, path)) {
            text_list found =
                path_glob(a, text_format(a, "%.*s%s", (int)fixed, path, path[fixed] ? "*" : ""));
            text_list_merge(a, &paths, &found);
        }
    }
    return paths;
}
