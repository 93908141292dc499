#include "build/gcc_line.h"

#include <fnmatch.h>
#include <string.h>

#include "base/file.h"

enum {
    MOST_RESPONSE_FILES = 2000 /* as in gcc, which then gives up; it ends a loop of them */
};

/* A response file may name others. */
static void expand_into(text_list *all, arena *a, const text_list *words, size_t *files_read)
{
    for (size_t i = 0; i < words->count; i++) {
        error ignored;
        bool named = words->items[i][0] == '@' && (*files_read)++ < MOST_RESPONSE_FILES;
        const char *text = named ? file_read(a, NULL, words->items[i] + 1, &ignored) : NULL;
        if (text) {
            text_list more = text_words(a, text);
            expand_into(all, a, &more, files_read);
        } else {
            text_list_add(a, all, words->items[i]);
        }
    }
}

/* The value of `option` at word `*i`, whether joined to it or not; else NULL. */
static const char *take_value(const text_list *words, size_t *i, const char *option)
{
    const char *word = words->items[*i];
    if (!text_starts(word, option)) {
        return NULL;
    }
    if (text_equal(word, option) && *i + 1 < words->count) {
        return words->items[++*i];
    }
    return word + strlen(option);
}

/* Whether word `*i` names a folder to search, which is then noted. */
static bool take_folder(gcc_line *line, arena *a, const text_list *words, size_t *i)
{
    const struct {
        const char *option;
        text_list *folders;
    } options[] = {
        {"-I", &line->includes},
        {"--include-directory=", &line->includes},
        {"-isystem", &line->system_includes},
        {"-idirafter", &line->late_includes},
        {"-L", &line->libraries},
        {"--library-directory=", &line->libraries},
        {"--library-path=", &line->libraries},
    };
    for (size_t k = 0; k < COUNT_OF(options); k++) {
        const char *folder = take_value(words, i, options[k].option);
        if (folder) {
            text_list_add(a, options[k].folders, folder);
            return true;
        }
    }
    return false;
}

static bool is_source(const char *input)
{
    return fnmatch("*.@(c|cc|cp|cpp|cxx|c++|C|CPP)", input, FNM_EXTMATCH) == 0;
}

gcc_line gcc_line_parse(arena *a, const text_list *given)
{
    static const char *const no_link[] = {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", NULL};
    static const char *const valued[] = {"-D", "-U", "-include", "-MF", "-MT", "-MQ", NULL};
    text_list words = {0};
    size_t files_read = 0;
    expand_into(&words, a, given, &files_read);
    gcc_line line = {.links = true};
    text_list passed_on = {0}; /* to the preprocessor or the linker */
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const char *value = NULL;
        if (take_folder(&line, a, &words, &i)) {
            continue;
        }
        if (text_starts(word, "-Wp,") || text_starts(word, "-Wl,")) {
            text_list parts = text_split(a, strchr(word, ','), ",");
            text_list_extend(a, &passed_on, &parts);
        } else if ((value = take_value(&words, &i, "-Xpreprocessor")) ||
                   (value = take_value(&words, &i, "-Xlinker"))) {
            text_list_add(a, &passed_on, value);
        } else if ((value = take_value(&words, &i, "-o"))) {
            line.output = value;
        } else if ((value = take_value(&words, &i, "-x"))) {
            line.reads_source |= text_starts(value, "c");
        } else if (text_among(word, valued)) {
            i++;
        } else if (!text_starts(word, "-")) {
            text_list_add(a, &line.inputs, word);
            line.reads_source |= is_source(word);
        }
        line.links &= !text_among(word, no_link);
        line.compiles |= text_equal(word, "-c");
    }
    for (size_t i = 0; i < passed_on.count; i++) {
        take_folder(&line, a, &passed_on, &i);
    }
    line.reads_source |= !line.links;
    line.links &= line.inputs.count > 0;
    return line;
}
