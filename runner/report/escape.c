#include "report/escape.h"

#include <ctype.h>
#include <string.h>

#include "base/document.h"

#define REPLACEMENT "\xef\xbf\xbd"

/* The length of the character at `at` if it controls a terminal or XML forbids it; else 0. */
static size_t forbidden(const unsigned char *at)
{
    if (at[0] == 0xc2 && at[1] <= 0x9f) {
        return 2;
    }
    if (at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe) {
        return 3;
    }
    return at[0] == 0x7f || (at[0] < ' ' && !strchr("\t\n\r", at[0]));
}

static bool is_printable_ascii(const char *text)
{
    while (*text >= ' ' && *text <= '~') {
        text++;
    }
    return !*text;
}

static const char *clean(arena *a, const char *text)
{
    if (!text || is_printable_ascii(text)) {
        return text ? text : "";
    }
    buffer out = {0};
    for (const char *at = json_string_value(document_own(a, document_string(text))); *at;) {
        size_t size = forbidden((const unsigned char *)at);
        buffer_add(a, &out, size ? REPLACEMENT : at, size ? strlen(REPLACEMENT) : 1);
        at += size ? size : 1;
    }
    return buffer_text(&out);
}

const char *escape_line(arena *a, const char *text)
{
    char *line = text_copy(a, clean(a, text));
    for (char *at = line; (at = strpbrk(at, "\t\n\r"));) {
        *at = ' ';
    }
    return line;
}

/* Where the list separator is a semicolon, a spreadsheet starts a cell after each one, and after
 * each line's end, whatever the quotes say. */
const char *escape_csv(arena *a, const char *text)
{
    text = clean(a, text);
    const char *quote = strpbrk(text, "\",;\t\n\r") ? "\"" : "";
    buffer out = {0};
    buffer_add(a, &out, quote, strlen(quote));
    for (const char *at = text; *at; at++) {
        if (at == text || strchr(";\n\r", at[-1])) {
            char first = at[strspn(at, " \"")];
            buffer_add(a, &out, "'", first && strchr("=+-@\t\r", first));
        }
        buffer_add(a, &out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    }
    buffer_add(a, &out, quote, strlen(quote));
    return buffer_text(&out);
}

const char *escape_xml(arena *a, const char *text)
{
    /* A parser would turn the last three into spaces within an attribute. */
    static const char special[] = "&<>\"\t\n\r";
    static const char *const entities[] = {"&amp;", "&lt;",  "&gt;", "&quot;",
                                           "&#9;",  "&#10;", "&#13;"};
    buffer out = {0};
    for (const char *at = clean(a, text); *at; at++) {
        const char *found = strchr(special, *at);
        const char *entity = found ? entities[found - special] : NULL;
        buffer_add(a, &out, entity ? entity : at, entity ? strlen(entity) : 1);
    }
    return buffer_text(&out);
}

const char *escape_markdown(arena *a, const char *text)
{
    const char *line = escape_line(a, text);
    buffer out = {0};
    for (const char *at = line; *at; at++) {
        /* As in sm_80, it cannot start or end emphasis. */
        bool in_word = *at == '_' && at > line && isalnum((unsigned char)at[-1]) &&
                       isalnum((unsigned char)at[1]);
        buffer_add(a, &out, "\\", !in_word && strchr("\\`*_[]<>&|~#$@", *at));
        buffer_add(a, &out, at, 1);
    }
    return buffer_text(&out);
}

const char *escape_markdown_code(arena *a, const char *text)
{
    const char *line = escape_line(a, text);
    const char *fence = "`";
    while (strstr(line, fence)) {
        fence = text_format(a, "%s%s", fence, fence);
    }
    const char *margin = fence[1] || !*line ? " " : "";
    return text_format(a, "%s%s%s%s%s", fence, margin, line, margin, fence);
}

const char *escape_url(arena *a, const char *path)
{
    buffer out = {0};
    for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
        buffer_print(a, &out, isalnum(*at) || strchr("/._-", *at) ? "%c" : "%%%02X", *at);
    }
    return buffer_text(&out);
}
