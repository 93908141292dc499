#include "base/document.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/map.h"

static void release(void *value)
{
    json_decref(value);
}

json_t *document_own(arena *a, json_t *value)
{
    arena_defer(a, release, value);
    return value;
}

json_t *document_parse(arena *a, const char *text)
{
    return text ? document_own(a, json_loads(text, 0, NULL)) : NULL;
}

json_t *document_read(arena *a, const char *path, error *err)
{
    SCOPED_ARENA(scratch);
    const char *text = file_read(scratch, NULL, path, err);
    json_t *value = document_parse(a, text);
    if (text && !value) {
        error_describe(err, STATUS_NO_ANSWER, "%s is not valid JSON", path);
    }
    return value;
}

char *document_dump(arena *a, const json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
    arena_defer(a, free, text);
    return text;
}

bool document_write(const char *path, const json_t *value, error *err)
{
    SCOPED_ARENA(scratch);
    const char *text = document_dump(scratch, value);
    if (!text) {
        return error_set(err, STATUS_NO_ANSWER, "cannot encode %s", path);
    }
    return file_write(path, text, strlen(text), err);
}

void document_print(FILE *to, const json_t *value)
{
    json_dumpf(value, to, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    fputc('\n', to);
}

/* The length of the character at `text`, or 0 when it is not UTF-8. Jansson is the judge. */
static size_t character_size(const char *text)
{
    if ((unsigned char)*text < 0x80) {
        return 1;
    }
    for (size_t size = 2; size <= strnlen(text, 4); size++) {
        json_t *valid = json_stringn(text, size);
        if (valid) {
            json_decref(valid);
            return size;
        }
    }
    return 0;
}

json_t *document_string(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    if (value || !text) {
        return value;
    }
    SCOPED_ARENA(scratch);
    char *mended = text_copy(scratch, text);
    for (char *at = mended; *at;) {
        size_t size = character_size(at);
        if (size == 0) {
            *at = '?';
        }
        at += size;
    }
    return json_string(mended);
}

json_t *document_strings(const text_list *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++) {
        json_array_append_new(array, document_string(list->items[i]));
    }
    return array;
}

void document_set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, document_string(text));
}

const char *document_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

text_list document_texts(arena *a, const json_t *object, const char *key)
{
    text_list list = {0};
    const json_t *array = json_object_get(object, key);
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *text = json_string_value(json_array_get(array, i));
        if (text) {
            text_list_add(a, &list, text);
        }
    }
    return list;
}

double document_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

bool document_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

/* Tables of fields, which carry a struct to JSON and back, and from a row of SQLite. */

typedef struct {
    char *items;
    size_t count;
} any_list;

void *record_append(void *list, arena *a, size_t item_size)
{
    any_list grown;
    memcpy(&grown, list, sizeof grown);
    grown.items = arena_extend(a, grown.items, grown.count++, item_size);
    memcpy(list, &grown, sizeof grown);
    return memset(grown.items + (grown.count - 1) * item_size, 0, item_size);
}

static bool is_absent(const char *record, const field *first)
{
    bool zero = true;
    for (size_t i = 0; i < first->size; i++) {
        zero &= !record[first->offset + i];
    }
    return zero;
}

static json_t *pairs_to_json(const pairs *list)
{
    json_t *object = json_object();
    for (size_t i = 0; i < list->count; i++) {
        document_set_text(object, list->items[i].name, list->items[i].value);
    }
    return object;
}

static json_t *list_to_json(const void *member, const field *f)
{
    any_list list;
    memcpy(&list, member, sizeof list);
    json_t *array = json_array();
    for (size_t i = 0; i < list.count; i++) {
        json_array_append_new(array, record_to_json(list.items + i * f->item_size, f->inner));
    }
    return array;
}

static json_t *value_of(const void *record, const field *f)
{
    const void *member = (const char *)record + f->offset;
    switch (f->type) {
    case FIELD_TEXT:
        return document_string(*(const char *const *)member);
    case FIELD_TEXTS:
        return document_strings(member);
    case FIELD_PAIRS:
        return pairs_to_json(member);
    case FIELD_FLAG:
        return json_boolean(*(const bool *)member);
    case FIELD_LONG:
    case FIELD_ID:
        return f->type == FIELD_LONG || *(const long *)member ? json_integer(*(const long *)member)
                                                              : json_null();
    case FIELD_DOUBLE:
        return json_real(*(const double *)member);
    case FIELD_JSON:
        return json_pack("O?", *(json_t *const *)member);
    case FIELD_NAME:
        return document_string(f->name(*(const unsigned *)member));
    case FIELD_LIST:
        return list_to_json(member, f);
    default:
        return f->type == FIELD_OPTIONAL && is_absent(member, f->inner)
                   ? json_null()
                   : record_to_json(member, f->inner);
    }
}

json_t *record_to_json(const void *record, const field *fields)
{
    json_t *object = json_object();
    for (const field *f = fields; f->key; f++) {
        if (f->type == FIELD_INLINE) {
            json_object_update_new(object, value_of(record, f));
        } else {
            json_object_set_new(object, f->key, value_of(record, f));
        }
    }
    return object;
}

field record_field(const field *fields, const char *key)
{
    for (const field *f = fields; f->key; f++) {
        field found = f->type == FIELD_INLINE ? record_field(f->inner, key) : *f;
        if (found.key && strcmp(found.key, key) == 0) {
            found.offset += f->type == FIELD_INLINE ? f->offset : 0;
            return found;
        }
    }
    return (field){0};
}

json_t *record_value(const void *record, const field *fields, const char *key)
{
    const field f = record_field(fields, key);
    assert(f.key);
    return value_of(record, &f);
}

json_t *record_pick(const void *record, const field *fields, const char *keys)
{
    SCOPED_ARENA(a);
    const text_list names = text_split(a, keys, " ");
    json_t *object = json_object();
    for (size_t i = 0; i < names.count; i++) {
        json_object_set_new(object, names.items[i], record_value(record, fields, names.items[i]));
    }
    return object;
}

static void read_items(void *member, arena *a, const field *f, const json_t *array)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        if (f->type == FIELD_LIST) {
            record_from_json(record_append(member, a, f->item_size), a, item, f->inner);
        } else {
            text_list_add_all(a, member, text_copy(a, json_string_value(item)), NULL);
        }
    }
}

static void read_pairs(pairs *out, arena *a, json_t *object)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        pairs_add(a, out, text_copy(a, json_object_iter_key(at)),
                  text_copy(a, json_string_value(json_object_iter_value(at))));
    }
}

static unsigned value_named(const field *f, const char *name)
{
    unsigned value = f->values - 1;
    while (value > 0 && !text_equal(f->name(value), name)) {
        value--;
    }
    return value;
}

void record_set(void *record, arena *a, const field *f, const json_t *value)
{
    void *member = memset((char *)record + f->offset, 0, f->size);
    switch (f->type) {
    case FIELD_TEXT:
        *(const char **)member = text_copy(a, json_string_value(value));
        break;
    case FIELD_TEXTS:
    case FIELD_LIST:
        read_items(member, a, f, value);
        break;
    case FIELD_PAIRS:
        read_pairs(member, a, (json_t *)value);
        break;
    case FIELD_FLAG:
        *(bool *)member = json_is_true(value) || json_integer_value(value);
        break;
    case FIELD_LONG:
    case FIELD_ID:
        *(long *)member = (long)fmax(fmin(json_number_value(value), 1e18), -1e18);
        break;
    case FIELD_DOUBLE:
        *(double *)member = json_number_value(value);
        break;
    case FIELD_JSON:
        *(json_t **)member =
            json_is_object(value) ? document_own(a, json_incref((json_t *)value)) : NULL;
        break;
    case FIELD_NAME:
        *(unsigned *)member = value_named(f, json_string_value(value));
        break;
    default:
        record_from_json(member, a, value, f->inner);
    }
}

void record_from_json(void *record, arena *a, const json_t *object, const field *fields)
{
    for (const field *f = fields; f->key; f++) {
        record_set(record, a, f,
                   f->type == FIELD_INLINE ? object : json_object_get(object, f->key));
    }
}

void record_detach(void *record, arena *a, const field *fields)
{
    json_t *whole = record_to_json(record, fields);
    record_from_json(record, a, whole, fields);
    json_decref(whole);
}
