#include "matrix/script.h"

#include <string.h>

#include "base/text.h"

/* The closing quote; or the end, where a command within makes that unclear. */
static char *quote_end(char *at)
{
    if (*at == '\'') {
        return strchrnul(at + 1, '\'');
    }
    for (at++; *at && *at != '"'; at++) {
        if (text_starts(at, "$(") || *at == '`') {
            return strchr(at, '\0');
        }
        at += *at == '\\' && at[1];
    }
    return at;
}

/* The word that ends the here-document whose "<<" is at `at`. */
static const char *document_word(arena *a, const char *at)
{
    at += strspn(at, "<- \t");
    text_list words = text_words(a, text_slice(a, at, strcspn(at, " \t\n;&|<>)")));
    return words.count ? words.items[0] : "";
}

/* From the line break before a here-document to the one after the line that ends it. */
static char *document_end(char *at, const char *word)
{
    while (*at) {
        const char *line = at + 1 + strspn(at + 1, "\t");
        at = strchrnul(line, '\n');
        if ((size_t)(at - line) == strlen(word) && text_starts(line, word)) {
            break;
        }
    }
    return at;
}

char *script_without_comments(arena *a, const char *script)
{
    char *copy = text_copy(a, script);
    text_list documents = {0};
    bool between_words = true;
    for (char *at = copy; *at; at += *at != '\0') {
        char letter = *at;
        if (letter == '#' && between_words) {
            memset(at, ' ', strcspn(at, "\n"));
        } else if (letter == '\\') {
            at++;
        } else if (letter == '"' || letter == '\'') {
            at = quote_end(at);
        } else if (text_starts(at, "<<")) {
            text_list_add(a, &documents, document_word(a, at));
            at += strspn(at, "<") - 1;
        } else if (letter == '\n') {
            for (size_t i = 0; i < documents.count; i++) {
                at = document_end(at, documents.items[i]);
            }
            documents = (text_list){0};
        }
        between_words = strchr(" \t\n;&|", letter);
    }
    return copy;
}
