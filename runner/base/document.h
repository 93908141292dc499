/* JSON documents through Jansson, and the tables of fields that carry a struct to JSON and back. */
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

typedef enum {
    FIELD_TEXT,
    FIELD_TEXTS,
    FIELD_PAIRS,
    FIELD_FLAG,
    FIELD_LONG,
    FIELD_ID, /* a long that is null where it is 0 */
    FIELD_DOUBLE,
    FIELD_JSON,
    FIELD_NAME,     /* an enum */
    FIELD_RECORD,   /* a struct */
    FIELD_OPTIONAL, /* a struct that is null where its first field is 0 */
    FIELD_INLINE,   /* a struct whose fields stand among those around it */
    FIELD_LIST      /* a list of structs, as LIST_ADD grows it */
} field_type;

/* A table ends with a row of {0}. */
typedef struct field {
    const char *key;
    size_t offset, size;
    const struct field *inner;
    size_t item_size;
    const char *(*name)(unsigned value); /* of an enum's values; NULL stands for null */
    unsigned values;
    field_type type;
} field;

#define FIELD_TYPE_TEXT const char *
#define FIELD_TYPE_TEXTS text_list
#define FIELD_TYPE_PAIRS pairs
#define FIELD_TYPE_FLAG bool
#define FIELD_TYPE_LONG long
#define FIELD_TYPE_ID long
#define FIELD_TYPE_DOUBLE double
#define FIELD_TYPE_JSON json_t *

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FIELD_AT(name, record, member)                                                             \
    .key = (name), .offset = offsetof(record, member), .size = sizeof(((record *)0)->member)

/* A member of another type than its kind's does not compile. */
#define FIELD_AS(name, record, member, kind)                                                       \
    {                                                                                              \
        FIELD_AT(name, record, member), .type = _Generic(((record *)0)->member, FIELD_TYPE_##kind  \
                                                         : FIELD_##kind)                           \
    }
#define FIELD(record, member, kind) FIELD_AS(#member, record, member, kind)
#define FIELD_ENUM(record, member, namer, count)                                                   \
    {                                                                                              \
        FIELD_AT(#member, record, member), .type = FIELD_NAME, .name = (namer), .values = (count)  \
    }
#define FIELD_STRUCT(record, member, kind, table)                                                  \
    {                                                                                              \
        FIELD_AT(#member, record, member), .type = FIELD_##kind, .inner = (table)                  \
    }
#define FIELD_STRUCTS(record, member, table)                                                       \
    {                                                                                              \
        FIELD_AT(#member, record, member), .type = FIELD_LIST, .inner = (table),                   \
                                           .item_size = sizeof *((record *)0)->member.items        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* New references. `keys` are separated by spaces, and each must be in the table. */
json_t *record_to_json(const void *record, const field *fields);
json_t *record_pick(const void *record, const field *fields, const char *keys);

json_t *record_value(const void *record, const field *fields, const char *key);

/* Sets every field. What is missing or of another type is 0. The strings are copied into the arena.
 */
void record_from_json(void *record, arena *a, const json_t *object, const field *fields);

/* Makes the fields independent of whatever they pointed to. */
void record_detach(void *record, arena *a, const field *fields);

/* The field with this key, with its offset from the start of the record. Its key is NULL where
 * there is none. */
field record_field(const field *fields, const char *key);
void record_set(void *record, arena *a, const field *f, const json_t *value);

/* Appends a zeroed item to any list, and returns it. */
void *record_append(void *list, arena *a, size_t item_size);

#endif
