#include "report/sheet.h"

#include "base/version.h"
#include "matrix/matrix.h"

const char *sheet_text(arena *a, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_array(value)) {
        text_list items = document_texts(a, object, key);
        return text_list_join(a, &items, " ");
    }
    return json_is_string(value)     ? json_string_value(value)
           : json_is_integer(value)  ? text_format(a, "%.0f", json_number_value(value))
           : !json_is_boolean(value) ? ""
           : json_is_true(value)     ? "true"
                                     : "false";
}

static void add(arena *a, sheet *s, const char *name, const char *value)
{
    LIST_ADD(a, s, (sheet_entry){name, value ? value : ""});
}

/* `keys` end with NULL, and each name is its key and `ending`. */
static void add_members(arena *a, sheet *s, const json_t *object, const char *ending,
                        const char *const *keys)
{
    for (; *keys; keys++) {
        add(a, s, *ending ? text_format(a, "%s%s", *keys, ending) : *keys,
            sheet_text(a, object, *keys));
    }
}

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

sheet sheet_of_run(arena *a, const json_t *run)
{
    sheet s = {0};
    add_members(a, &s, run, "", KEYS("name", "run", "started_at"));
    add_members(a, &s, json_object_get(run, "source"), "",
                KEYS("url", "ref", "kind", "commit", "tree"));
    add_members(a, &s, run, "", KEYS("tags", "isolated"));
    add(a, &s, "cusweep_version", document_text(run, "version"));
    return s;
}

static const char *highest(const json_t *files, const char *library)
{
    const char *found = NULL;
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *version = document_text(json_array_get(files, i), library);
        found = version && (!found || version_compare(version, found) > 0) ? version : found;
    }
    return found;
}

/* Rows of format 1 have paths and no digests. */
static void add_files(arena *a, sheet *s, const json_t *row)
{
    const json_t *files = json_object_get(row, "files");
    text_list paths = {0};
    text_list digests = {0};
    for (size_t i = 0; i < json_array_size(files); i++) {
        text_list_add(a, &paths, sheet_text(a, json_array_get(files, i), "path"));
        text_list_add(a, &digests, sheet_text(a, json_array_get(files, i), "sha256"));
    }
    paths = paths.count > 0 ? paths : document_texts(a, row, "artifacts");
    add(a, s, "artifacts", text_list_join(a, &paths, "|"));
    add(a, s, "sha256", text_list_join(a, &digests, "|"));
    for (const char *const *library = KEYS("glibc", "glibcxx", "cxxabi"); *library; library++) {
        add(a, s, *library, highest(files, *library));
    }
}

sheet sheet_of_cell(arena *a, const json_t *run, const json_t *row)
{
    sheet s = {0};
    add(a, &s, "id", document_text(row, "id"));
    text_list axes = document_texts(a, run, "axes");
    for (size_t i = 0; i < axes.count; i++) {
        const char *axis = axes.items[i];
        /* A user's axis may be called `stage` or `name`. */
        bool ours = i < FIXED_AXES || text_equal(axis, "torch");
        add(a, &s, ours ? axis : text_format(a, "matrix.%s", axis),
            document_text(json_object_get(row, "axes"), axis));
    }
    add_members(a, &s, row, "",
                KEYS("verdict", "cause", "basis", "stage", "selected", "required", "flaky",
                     "reused_from", "decided_at", "evidence", "advice", "log", "line"));
    add(a, &s, "first_bad", document_text(json_object_get(row, "first_bad"), "commit"));
    add_members(a, &s, json_object_get(row, "resolved"), "_version",
                KEYS("gcc", "cuda", "torch", "python"));
    add_members(a, &s, json_object_get(row, "fingerprints"), "_fingerprint",
                KEYS("gcc", "cuda", "torch", "packages"));
    add_files(a, &s, row);
    return s;
}
