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

/* Whether word `*i` names a library or a folder of them, which is then noted. */
static bool take_library(gcc_line *line, arena *a, const text_list *words, size_t *i)
{
    const struct {
        const char *option;
        text_list *values;
    } options[] = {
        {"-L", &line->libraries},
        {"--library-directory=", &line->libraries},
        {"--library-path=", &line->libraries},
        {"-l", &line->linked},
        {"--library=", &line->linked},
    };
    for (size_t k = 0; k < COUNT_OF(options); k++) {
        const char *value = take_value(words, i, options[k].option);
        if (value) {
            text_list_add(a, options[k].values, value);
            return true;
        }
    }
    return false;
}

static bool is_source(const char *input)
{
    return fnmatch("*.@(c|cc|cp|cpp|cxx|c++|C|CPP|h|hh|hpp)", input, FNM_EXTMATCH) == 0;
}

/* Notes the option or input at word `*i`, and moves on to its last word. */
static void take_word(gcc_line *line, text_list *for_linker, arena *a, const text_list *words,
                      size_t *i)
{
    static const char *const valued[] = {
        "-D",  "-U",  "-I",  "-include",       "-imacros",    "-isystem", "-iquote", "-idirafter",
        "-MF", "-MT", "-MQ", "-Xpreprocessor", "-Xassembler", "--param",  NULL};
    const char *word = words->items[*i];
    const char *value = NULL;
    if (take_library(line, a, words, i)) {
        return;
    }
    if (text_starts(word, "-Wl,")) {
        text_list parts = text_split(a, strchr(word, ','), ",");
        text_list_extend(a, for_linker, &parts);
    } else if ((value = take_value(words, i, "-Xlinker"))) {
        text_list_add(a, for_linker, value);
    } else if ((value = take_value(words, i, "-o"))) {
        line->output = value;
    } else if ((value = take_value(words, i, "-x"))) {
        line->reads_source |= text_starts(value, "c");
    } else if (text_among(word, valued)) {
        *i += *i + 1 < words->count;
    } else if (!text_starts(word, "-")) {
        text_list_add(a, &line->inputs, word);
        line->reads_source |= is_source(word);
    }
}

static bool names_an_output(const char *word)
{
    return text_starts(word, "-o") || text_starts(word, "-M") || text_starts(word, "-Wp,-M") ||
           text_starts(word, "-save-temps") || text_equal(word, "-c") || text_equal(word, "-S");
}

gcc_line gcc_line_parse(arena *a, const text_list *given)
{
    static const char *const no_link[] = {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", NULL};
    text_list words = {0};
    size_t files_read = 0;
    expand_into(&words, a, given, &files_read);
    gcc_line line = {.links = true};
    text_list for_linker = {0};
    bool lists = false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        size_t first = i;
        take_word(&line, &for_linker, a, &words, &i);
        if (!names_an_output(word)) {
            text_list_extend(a, &line.reading, &(text_list){words.items + first, i + 1 - first});
        }
        line.links &= !text_among(word, no_link);
        line.compiles |= text_equal(word, "-c");
        line.preprocesses |= text_equal(word, "-E");
        lists |= text_equal(word, "-M") || text_equal(word, "-MM");
    }
    for (size_t i = 0; i < for_linker.count; i++) {
        take_library(&line, a, &for_linker, &i);
    }
    line.reads_source = (line.reads_source || !line.links) && !lists && line.inputs.count > 0;
    line.links &= line.inputs.count > 0;
    return line;
}
