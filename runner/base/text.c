#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *text_slice(arena *a, const char *text, size_t size)
{
    return memcpy(arena_alloc(a, size + 1, 1), text, size);
}

char *text_copy(arena *a, const char *text)
{
    return text ? text_slice(a, text, strlen(text)) : NULL;
}

void buffer_reserve(arena *a, buffer *out, size_t more)
{
    if (out->data && out->size + more < out->capacity) {
        return;
    }
    out->capacity = 2 * out->capacity + more + 1;
    char *larger = arena_alloc(a, out->capacity, 1);
    out->data = memcpy(larger, buffer_text(out), out->size);
}

__attribute__((format(printf, 3, 0), nonnull)) static void
buffer_print_list(arena *a, buffer *out, const char *format, va_list args)
{
    char brief[512];
    va_list again;
    va_copy(again, args);
    int size = vsnprintf(brief, sizeof brief, format, again);
    va_end(again);
    if ((size_t)size < sizeof brief) {
        buffer_add(a, out, brief, (size_t)size);
        return;
    }

    buffer_reserve(a, out, (size_t)size);
    out->size += (size_t)vsnprintf(out->data + out->size, (size_t)size + 1, format, args);
}

void buffer_add(arena *a, buffer *out, const char *data, size_t size)
{
    buffer_reserve(a, out, size);
    memcpy(out->data + out->size, data, size);
    out->size += size;
    out->data[out->size] = '\0';
}

void buffer_print(arena *a, buffer *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buffer_print_list(a, out, format, args);
    va_end(args);
}

const char *buffer_text(const buffer *from)
{
    return from->data ? from->data : "";
}

char *text_format(arena *a, const char *format, ...)
{
    buffer out = {0};
    va_list args;
    va_start(args, format);
    buffer_print_list(a, &out, format, args);
    va_end(args);
    return out.data;
}

char *text_trim(arena *a, const char *text)
{
    while (isspace((unsigned char)*text)) {
        text++;
    }
    size_t size = strlen(text);
    while (size > 0 && isspace((unsigned char)text[size - 1])) {
        size--;
    }
    return text_slice(a, text, size);
}

static char *with_case(arena *a, const char *text, int (*change)(int))
{
    char *copy = text_copy(a, text);
    for (char *at = copy; *at; at++) {
        *at = (char)change((unsigned char)*at);
    }
    return copy;
}

char *text_lower(arena *a, const char *text)
{
    return with_case(a, text, tolower);
}

char *text_upper(arena *a, const char *text)
{
    return with_case(a, text, toupper);
}

char *text_replace(arena *a, const char *text, const char *old, const char *replacement)
{
    buffer out = {0};
    for (const char *at; *old && (at = strstr(text, old)); text = at + strlen(old)) {
        buffer_add(a, &out, text, (size_t)(at - text));
        buffer_add(a, &out, replacement, strlen(replacement));
    }
    buffer_add(a, &out, text, strlen(text));
    return out.data;
}

bool text_equal(const char *left, const char *right)
{
    return left && right ? strcmp(left, right) == 0 : left == right;
}

bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    size_t size = strlen(text);
    size_t tail = strlen(suffix);
    return size >= tail && strcmp(text + size - tail, suffix) == 0;
}

bool text_among(const char *text, const char *const *choices)
{
    for (; *choices; choices++) {
        if (text_equal(text, *choices)) {
            return true;
        }
    }
    return false;
}

char *text_after(arena *a, const char *text, const char *marker, const char *stops)
{
    const char *at = strstr(text, marker);
    if (!at) {
        return NULL;
    }
    at += strlen(marker);
    return text_slice(a, at, strcspn(at, stops));
}

text_list text_split(arena *a, const char *text, const char *separators)
{
    text_list pieces = {0};
    while (*(text += strspn(text, separators))) {
        size_t size = strcspn(text, separators);
        text_list_add(a, &pieces, text_slice(a, text, size));
        text += size;
    }
    return pieces;
}

text_list text_words(arena *a, const char *line)
{
    text_list words = {0};
    char *out = arena_alloc(a, strlen(line) + 1, 1);
    while (*(line += strspn(line, " \t\r\n\f\v"))) {
        text_list_add(a, &words, out);
        for (char quote = 0; *line && (quote || !isspace((unsigned char)*line)); line++) {
            if (*line == '\\' && line[1] && quote != '\'') {
                *out++ = *++line;
            } else if (*line == quote) {
                quote = 0;
            } else if (!quote && (*line == '"' || *line == '\'')) {
                quote = *line;
            } else {
                *out++ = *line;
            }
        }
        *out++ = '\0';
    }
    return words;
}

const char *text_quote(arena *a, const char *text)
{
    const char *at = text;
    while (isalnum((unsigned char)*at) || (*at && strchr("_-+=.,/:@%", *at))) {
        at++;
    }
    return *text && !*at ? text : text_format(a, "'%s'", text_replace(a, text, "'", "'\\''"));
}

enum {
    LONGEST_SUGGESTION = 48
};

static size_t smaller(size_t left, size_t right)
{
    return left < right ? left : right;
}

/* Edits between two short words, where swapping neighbours is one edit and case is free. */
static size_t distance(const char *left, const char *right)
{
    size_t rows = strlen(left);
    size_t columns = strlen(right);
    if (rows >= LONGEST_SUGGESTION || columns >= LONGEST_SUGGESTION) {
        return LONGEST_SUGGESTION;
    }
    size_t cost[LONGEST_SUGGESTION][LONGEST_SUGGESTION] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool same = tolower((unsigned char)left[i - 1]) == tolower((unsigned char)right[j - 1]);
            cost[i][j] =
                smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + !same);
            if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1]) {
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[rows][columns];
}

const char *text_suggest(const char *typed, const char *const *choices)
{
    const char *best = NULL;
    size_t least = smaller(strlen(typed) / 3, 2) + 2;
    for (; choices && *choices; choices++) {
        size_t edits = distance(typed, *choices);
        if (edits < least) {
            least = edits;
            best = *choices;
        }
    }
    return best;
}

char *text_amount(arena *a, size_t count, const char *noun)
{
    return text_format(a, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

char *text_duration(arena *a, double seconds)
{
    long whole = (long)(seconds + 0.5);
    if (whole >= 3600) {
        return text_format(a, "%ldh %02ldm", whole / 3600, whole % 3600 / 60);
    }
    if (whole >= 60) {
        return text_format(a, "%ldm %02lds", whole / 60, whole % 60);
    }
    return text_format(a, "%.*fs", whole < 10, seconds);
}

static void close_converter(void *converter)
{
    iconv_close(converter);
}

iconv_t text_utf16_reader(arena *a, const char *head, size_t size)
{
    bool marked =
        size >= 2 && (memcmp(head, "\xff\xfe", 2) == 0 || memcmp(head, "\xfe\xff", 2) == 0);
    iconv_t converter = marked ? iconv_open("UTF-8", "UTF-16") : NULL;
    if (!marked || (intptr_t)converter == -1) {
        return NULL;
    }
    arena_defer(a, close_converter, converter);
    return converter;
}

void text_list_add(arena *a, text_list *list, const char *text)
{
    LIST_ADD(a, list, text);
}

void text_list_add_all(arena *a, text_list *list, ...)
{
    va_list args;
    va_start(args, list);
    for (const char *text; (text = va_arg(args, const char *));) {
        text_list_add(a, list, text);
    }
    va_end(args);
}

void text_list_add_once(arena *a, text_list *list, const char *text)
{
    if (!text_list_has(list, text)) {
        text_list_add(a, list, text);
    }
}

void text_list_extend(arena *a, text_list *list, const text_list *more)
{
    for (size_t i = 0; i < more->count; i++) {
        text_list_add(a, list, more->items[i]);
    }
}

void text_list_merge(arena *a, text_list *list, const text_list *more)
{
    for (size_t i = 0; i < more->count; i++) {
        text_list_add_once(a, list, more->items[i]);
    }
}

long text_list_find(const text_list *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++) {
        if (text_equal(list->items[i], text)) {
            return (long)i;
        }
    }
    return -1;
}

bool text_list_has(const text_list *list, const char *text)
{
    return text_list_find(list, text) >= 0;
}

static int natural_order(const void *left, const void *right)
{
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

void text_list_sort(text_list *list)
{
    if (list->count > 1) {
        qsort(list->items, list->count, sizeof *list->items, natural_order);
    }
}

bool text_list_has_like(const text_list *list, const char *pattern)
{
    EACH(text, list) {
        if (fnmatch(pattern, *text, FNM_EXTMATCH) == 0) {
            return true;
        }
    }
    return false;
}

char *text_list_join(arena *a, const text_list *list, const char *separator)
{
    buffer out = {0};
    buffer_add(a, &out, "", 0);
    for (size_t i = 0; i < list->count; i++) {
        buffer_print(a, &out, "%s%s", i ? separator : "", list->items[i]);
    }
    return out.data;
}

/* Where a stream of bytes goes next. */

void sink_put(const sink *to, const char *data, size_t size)
{
    if (to->put && size > 0) {
        to->put(to->context, data, size);
    }
}

static void collect(void *context, const char *data, size_t size)
{
    text_capture *into = context;
    buffer_add(into->a, &into->text, data, size);
}

sink capture_sink(text_capture *into)
{
    return (sink){collect, into};
}

/* Dotted version numbers, which are text: 2.10 is not 2.1. */

/* Reads one number and steps past its dot. After the last one, `*at` is an empty string. */
static unsigned long next_number(const char **at)
{
    if (!isdigit((unsigned char)**at)) {
        return 0;
    }
    char *end = NULL;
    unsigned long number = strtoul(*at, &end, 10);
    *at = *end == '.' ? end + 1 : "";
    return number;
}

size_t version_precision(const char *version)
{
    size_t count = 0;
    for (; isdigit((unsigned char)*version); count++) {
        next_number(&version);
    }
    return count;
}

static int compare_first(const char *left, const char *right, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        unsigned long ours = next_number(&left);
        unsigned long theirs = next_number(&right);
        if (ours != theirs) {
            return ours < theirs ? -1 : 1;
        }
    }
    return 0;
}

int version_compare(const char *left, const char *right)
{
    return compare_first(left, right, version_precision(left) + version_precision(right));
}

int version_compare_to(const char *version, const char *bound)
{
    return compare_first(version, bound, version_precision(bound));
}

bool version_within(const char *version, const char *wanted)
{
    return version_precision(version) > 0 && version_precision(wanted) > 0 &&
           version_compare_to(version, wanted) == 0;
}

char *version_cut(arena *a, const char *version, size_t precision)
{
    text_list numbers = {0};
    while (numbers.count < precision && isdigit((unsigned char)*version)) {
        text_list_add(a, &numbers, text_format(a, "%lu", next_number(&version)));
    }
    return text_list_join(a, &numbers, ".");
}
