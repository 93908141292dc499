#include "base/document.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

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
