#include "matrix/decode.h"

#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "matrix/spelling.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define WHITE " \t\r\n"

enum {
    ESCAPE_SIZE = 6 /* \uXXXX */
};

/* libyaml reads UTF-16 too, but JSON has to be respelt first. */
static buffer as_utf8(arena *a, const char *text, size_t size)
{
    buffer given = {.data = text_slice(a, text, size), .size = size};
    iconv_t converter = text_utf16_reader(a, text, size);
    if (!converter) {
        return given;
    }
    size_t room = 2 * size;
    char *from = given.data;
    char *start = arena_alloc(a, room + 1, 1);
    char *to = start;
    bool whole = iconv(converter, &from, &size, &to, &room) != (size_t)-1;
    return whole ? (buffer){.data = start, .size = (size_t)(to - start)} : given;
}

/* The ten bits of a \uXXXX that lies from `lowest` on, or -1. */
static long surrogate(const char *at, long lowest)
{
    char digits[5] = {0};
    if (!text_starts(at, "\\u") || strnlen(at, ESCAPE_SIZE) < ESCAPE_SIZE) {
        return -1;
    }
    long bits = strtol(memcpy(digits, at + 2, 4), NULL, 16) - lowest;
    return bits >= 0 && bits < 0x400 ? bits : -1;
}

/* The size of a character that JSON takes as it is, and YAML refuses or takes for a line break. */
static size_t respell_character(arena *a, buffer *out, const char *at)
{
    static const char *const others[][2] = {{"\x7f", "007f"},         {"\xe2\x80\xa8", "2028"},
                                            {"\xe2\x80\xa9", "2029"}, {BYTE_ORDER_MARK, "feff"},
                                            {"\xef\xbf\xbe", "fffe"}, {"\xef\xbf\xbf", "ffff"}};
    if (at[0] == '\xc2' && ((unsigned char)at[1] & 0xe0) == 0x80) {
        buffer_print(a, out, "\\u%04x", (unsigned char)at[1]);
        return 2;
    }
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (text_starts(at, others[i][0])) {
            buffer_print(a, out, "\\u%s", others[i][1]);
            return strlen(others[i][0]);
        }
    }
    return 0;
}

/* From the opening quote to past the closing one. YAML wants a key's colon on the key's line. */
static char *respell_string(arena *a, buffer *out, char *at)
{
    int saved = 0; /* columns, which later mistakes on the line must not lose */
    buffer_add(a, out, at++, 1);
    for (size_t taken; *at && *at != '"'; at += taken) {
        long high = surrogate(at, 0xd800);
        long low = high < 0 ? -1 : surrogate(at + ESCAPE_SIZE, 0xdc00);
        if (low >= 0) {
            buffer_print(a, out, "\\U%08lx", 0x10000 + (high << 10 | low));
            taken = 2 * (size_t)ESCAPE_SIZE;
            saved += 2;
        } else if (!(taken = respell_character(a, out, at))) {
            taken = *at == '\\' && at[1] ? 2 : 1;
            buffer_add(a, out, at, taken);
        }
    }
    if (!*at++) {
        return NULL;
    }
    char *next = at + strspn(at, WHITE);
    bool moves = *next == ':' && next > at;
    buffer_print(a, out, "\"%s%*s", moves ? ":" : "", saved, "");
    if (moves) {
        *next = ' ';
    }
    return at;
}

/* False for a text with more than JSON has outside its strings. */
static bool respell_json(arena *a, buffer *out, char *at)
{
    at += text_starts(at, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    if (at[strspn(at, WHITE)] != '{') {
        return false;
    }
    while (at && *at) {
        if (*at == '"') {
            at = respell_string(a, out, at);
        } else if (strchr(WHITE LETTERS DIGITS "{}[]:,.+-", *at)) {
            buffer_add(a, out, *at == '\t' ? " " : at, 1);
            at++;
        } else {
            return false;
        }
    }
    return at;
}

buffer decode_for_yaml(arena *a, const char *text, size_t size)
{
    buffer plain = as_utf8(a, text, size);
    buffer json = {0};
    bool is_json =
        strlen(plain.data) == plain.size && respell_json(a, &json, text_copy(a, plain.data));
    return is_json ? json : plain;
}
