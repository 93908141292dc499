#include "build/gcc_line.h"

#include <string.h>

#include "base/file.h"

static text_list expand_response_files(arena *a, const text_list *words)
{
    text_list all = {0};
    for (size_t i = 0; i < words->count; i++) {
        error ignored;
        const char *text =
            words->items[i][0] == '@' ? file_read(a, NULL, words->items[i] + 1, &ignored) : NULL;
        text_list more = text ? text_words(a, text) : (text_list){&words->items[i], 1};
        text_list_extend(a, &all, &more);
    }
    return all;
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

gcc_line gcc_line_parse(arena *a, const text_list *given)
{
    static const char *const no_link[] = {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", NULL};
    static const char *const valued[] = {"-x",  "-D",  "-U",       "-include", "-MF",
                                         "-MT", "-MQ", "-Xlinker", NULL};
    text_list words = expand_response_files(a, given);
    gcc_line line = {.links = true};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const char *value = NULL;
        if ((value = take_value(&words, &i, "-I")) ||
            (value = take_value(&words, &i, "-isystem"))) {
            text_list_add(a, &line.includes, value);
        } else if ((value = take_value(&words, &i, "-L"))) {
            text_list_add(a, &line.libraries, value);
        } else if ((value = take_value(&words, &i, "-o"))) {
            line.output = value;
        } else if (text_among(word, valued)) {
            i++;
        } else if (!text_starts(word, "-")) {
            text_list_add(a, &line.inputs, word);
        }
        line.links &= !text_among(word, no_link);
        line.compiles |= text_equal(word, "-c");
    }
    line.links &= line.inputs.count > 0;
    return line;
}
