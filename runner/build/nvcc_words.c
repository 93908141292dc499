#include "build/nvcc_words.h"

#include <string.h>

/* Quotes go in a second pass, which spares one only if a backslash is still before it. */
static const char *without_quotes(char *word)
{
    char *out = word;
    char previous = '\0';
    for (const char *at = word; *at; at++) {
        char now = *at;
        if (now != '"' || previous == '\\') {
            *out++ = now;
        }
        previous = now;
    }
    *out = '\0';
    return word;
}

static text_list split(arena *a, const char *text, const char *separators, bool escapes)
{
    text_list words = {0};
    char *out = arena_alloc(a, strlen(text) + 1, 1);
    while (*(text += strspn(text, separators))) {
        char *word = out;
        for (bool quoted = false; *text && (quoted || !strchr(separators, *text)); text++) {
            quoted ^= *text == '"';
            text += escapes && *text == '\\' && text[1];
            *out++ = *text;
        }
        *out++ = '\0';
        text_list_add(a, &words, without_quotes(word));
    }
    return words;
}

text_list nvcc_words_of_file(arena *a, const char *text)
{
    return split(a, text, " \t\r\n", true);
}

text_list nvcc_words_of_list(arena *a, const char *text)
{
    return split(a, text, ",", false);
}

text_list nvcc_words_of_variable(arena *a, const char *text)
{
    text_list words = {0};
    while (*(text += strspn(text, " \t"))) {
        const char *start = text;
        for (bool quoted = false; *text && (quoted || !strchr(" \t", *text)); text++) {
            quoted ^= *text == '"' && !(quoted && text[-1] == '\\');
        }
        text_list_add(a, &words, text_slice(a, start, (size_t)(text - start)));
    }
    return words;
}
