/* JSON documents through Jansson: what processes hand to each other, and what commands print. */
#ifndef CUSWEEP_BASE_DOCUMENT_H
#define CUSWEEP_BASE_DOCUMENT_H

#include <jansson.h>

#include "base/error.h"
#include "base/text.h"

/* Gives the reference to the arena, and returns `value`. */
json_t *document_own(arena *a, json_t *value);

/* These belong to the arena. They are NULL on failure. */
json_t *document_parse(arena *a, const char *text);
json_t *document_read(arena *a, const char *path, error *err);

char *document_dump(arena *a, const json_t *value); /* on one line */
bool document_write(const char *path, const json_t *value, error *err);
void document_print(FILE *to, const json_t *value); /* indented */

/* New references. NULL becomes null, and a byte that is not UTF-8 becomes '?'. */
json_t *document_string(const char *text);
json_t *document_strings(const text_list *list);

void document_set_text(json_t *object, const char *key, const char *text);

/* Missing members are NULL, empty, 0 and false. The strings belong to `object`. */
const char *document_text(const json_t *object, const char *key);
text_list document_texts(arena *a, const json_t *object, const char *key);
double document_number(const json_t *object, const char *key);
bool document_flag(const json_t *object, const char *key);

#endif
