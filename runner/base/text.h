/* Strings, lists of strings, a growing buffer, and dotted versions. */
#ifndef CUSWEEP_BASE_TEXT_H
#define CUSWEEP_BASE_TEXT_H

#include <iconv.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/arena.h"

/* Starts as {0}. Once it has an item, items[count] is NULL. */
typedef struct {
    const char **items;
    size_t count;
} text_list;

/* Starts as {0}. */
typedef struct {
    char *data;
    size_t size, capacity;
} buffer;

char *text_copy(arena *a, const char *text); /* NULL stays NULL */
char *text_slice(arena *a, const char *text, size_t size);
char *text_format(arena *a, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *text_trim(arena *a, const char *text);
char *text_lower(arena *a, const char *text);
char *text_upper(arena *a, const char *text);
char *text_replace(arena *a, const char *text, const char *old, const char *replacement);

bool text_equal(const char *left, const char *right); /* NULL equals only NULL */
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);

/* Whether `text` is one of `choices`, which end with NULL. */
bool text_among(const char *text, const char *const *choices);

/* What follows the first `marker`, up to one of the characters `stops`. NULL without the marker. */
char *text_after(arena *a, const char *text, const char *marker, const char *stops);

/* The pieces between any of the characters `separators`, without the empty ones. */
text_list text_split(arena *a, const char *text, const char *separators);

/* The words of a command line, with quotes and backslashes resolved and nothing expanded. */
text_list text_words(arena *a, const char *line);

/* `text` as one word for a POSIX shell. */
const char *text_quote(arena *a, const char *text);

/* The one of `choices`, which end with NULL, that `typed` most likely meant; or NULL. */
const char *text_suggest(const char *typed, const char *const *choices);

/* "4.2s", "3m 07s", "2h 05m". */
char *text_duration(arena *a, double seconds);

/* "1 cell", "2 cells". */
char *text_amount(arena *a, size_t count, const char *noun);

/* A converter to UTF-8 that lasts as long as the arena, for bytes that start with the byte order
 * mark of UTF-16; else NULL. */
iconv_t text_utf16_reader(arena *a, const char *head, size_t size);

/* A list keeps the pointers that it is given; it does not copy the strings. */
void text_list_add(arena *a, text_list *list, const char *text);
void text_list_add_all(arena *a, text_list *list, ...) __attribute__((sentinel));
void text_list_add_once(arena *a, text_list *list, const char *text);
void text_list_extend(arena *a, text_list *list, const text_list *more);
void text_list_merge(arena *a, text_list *list, const text_list *more); /* each once */
long text_list_find(const text_list *list, const char *text);           /* its index, or -1 */
bool text_list_has(const text_list *list, const char *text);

bool text_list_has_like(const text_list *list, const char *pattern); /* the shell's, extended */
void text_list_sort(text_list *list);                                /* digits sort as numbers */
char *text_list_join(arena *a, const text_list *list, const char *separator);

void buffer_reserve(arena *a, buffer *out, size_t more); /* room, so that it need not grow */

void buffer_add(arena *a, buffer *out, const char *data, size_t size);
void buffer_print(arena *a, buffer *out, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
const char *buffer_text(const buffer *from); /* never NULL */

typedef struct {
    void (*put)(void *context, const char *data, size_t size);
    void *context;
} sink;

/* A sink is never given 0 bytes, and one without `put` discards all. */
void sink_put(const sink *to, const char *data, size_t size);

typedef struct {
    arena *a;
    buffer text;
} text_capture;

/* It adds what it gets to `into->text`. */
sink capture_sink(text_capture *into);

/* How many numbers `version` starts with: 2 for "12.9" and "2.5+cu124", 0 for "latest". */
size_t version_precision(const char *version);

/* Orders like strcmp, number by number. A missing number counts as 0. */
int version_compare(const char *left, const char *right);

/* The same, looking only at as many numbers as `bound` has: 12.9 equals the bound 12. */
int version_compare_to(const char *version, const char *bound);

/* Whether `version` is one of the series `wanted`: 12.9.86 is in 12 and in 12.9. */
bool version_within(const char *version, const char *wanted);

/* The first `precision` numbers. */
char *version_cut(arena *a, const char *version, size_t precision);

#endif
