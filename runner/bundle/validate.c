#include "bundle/validate.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "bundle/bundle.h"
#include "matrix/matrix.h"
#include "model/run.h"
#include "model/target.h"

/* Any sum of a bundle's numbers still fits an integer. */
#define LARGEST_NUMBER 1e12

typedef struct {
    const char *key;
    bool (*holds)(const json_t *value);
    bool optional;
} member;

static const char *check_members(const json_t *object, const member *members)
{
    for (const member *m = members; m->key; m++) {
        const json_t *value = json_object_get(object, m->key);
        if (!value || json_is_null(value) ? !m->optional : !m->holds(value)) {
            return m->key;
        }
    }
    return NULL;
}

static bool is_list_of(const json_t *value, bool (*holds)(const json_t *))
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (!holds(json_array_get(value, i))) {
            return false;
        }
    }
    return json_is_array(value);
}

static bool matches(const json_t *value, const char *pattern)
{
    return json_is_string(value) && json_string_length(value) <= MATRIX_MAX_ID &&
           fnmatch(pattern, json_string_value(value), FNM_EXTMATCH) == 0;
}

static bool is_text(const json_t *value)
{
    return json_is_string(value);
}

static bool is_texts(const json_t *value)
{
    return is_list_of(value, is_text);
}

static bool is_flag(const json_t *value)
{
    return json_is_boolean(value);
}

static bool is_amount(const json_t *value)
{
    return json_is_number(value) && json_number_value(value) >= 0 &&
           json_number_value(value) <= LARGEST_NUMBER;
}

static bool is_count(const json_t *value)
{
    return json_is_integer(value) && is_amount(value);
}

static bool is_shard(const json_t *value)
{
    return json_integer_value(value) >= 1 && json_integer_value(value) <= RUN_MAX_SHARDS;
}

static bool is_made_of(const json_t *value, const char *characters)
{
    const char *text = json_string_value(value);
    return matches(value, "?*") && !text[strspn(text, characters)];
}

static bool is_digest(const json_t *value)
{
    return is_made_of(value, "0123456789abcdef");
}

static bool is_sha256(const json_t *value)
{
    return is_digest(value) && json_string_length(value) == 64;
}

static bool is_word(const json_t *value)
{
    return is_made_of(value, "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ._+=-");
}

static bool is_time(const json_t *value)
{
    return matches(value,
                   "[12][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]T[0-2][0-9]:[0-5][0-9]:[0-6][0-9]Z");
}

static bool is_names(const json_t *value)
{
    for (void *at = json_object_iter((json_t *)value); at;
         at = json_object_iter_next((json_t *)value, at)) {
        if (!json_is_string(json_object_iter_value(at))) {
            return false;
        }
    }
    return json_is_object(value);
}

static bool is_path_in(const json_t *value, const char *pattern)
{
    const char *path = json_string_value(value);
    return path_is_inside(path) && fnmatch(pattern, path, FNM_PATHNAME) == 0;
}

static bool is_log(const json_t *value)
{
    return is_path_in(value, "logs/*/*");
}

static bool is_pack(const json_t *value)
{
    return is_path_in(value, "artifacts/*/*");
}

static bool is_carried(const json_t *value)
{
    return is_log(value) || is_pack(value) || is_path_in(value, "libraries/*/*") ||
           is_path_in(value, BUNDLE_KERNELS "*");
}

static bool is_source(const json_t *value)
{
    static const member members[] = {{"url", is_text, false},
                                     {"ref", is_text, false},
                                     {"tree", is_digest, false},
                                     {"subdir", is_text, false},
                                     {"commit", is_digest, true},
                                     {"subject", is_text, true},
                                     {0}};
    return !check_members(value, members) &&
           matches(json_object_get(value, "kind"),
                   document_text(value, "commit") ? "@(commit|worktree)" : "@(worktree|folder)");
}

static bool is_axes(const json_t *value)
{
    static const char *const fixed[FIXED_AXES] = {"gcc", "cuda", "gencode"};
    bool fine = is_list_of(value, is_word) && json_array_size(value) <= MATRIX_MAX_AXES;
    for (size_t i = 0; i < FIXED_AXES; i++) {
        fine &= matches(json_array_get(value, i), fixed[i]);
    }
    return fine;
}

static bool is_guide(const json_t *value)
{
    static const member members[] = {{"source", is_text, false},
                                     {"build", is_text, false},
                                     {"recipe", is_text, true},
                                     {"forced", is_flag, false},
                                     {"packages", is_texts, false},
                                     {"variables", is_texts, false},
                                     {0}};
    return !check_members(value, members);
}

static bool is_part(const json_t *value)
{
    static const member members[] = {{"origin", is_digest, false},
                                     {"shard", is_shard, false},
                                     {"finished_at", is_time, true},
                                     {0}};
    return !check_members(value, members);
}

static bool is_parts(const json_t *value)
{
    return json_array_size(value) > 0 && is_list_of(value, is_part);
}

const char *bundle_check_header(const json_t *header)
{
    static const member members[] = {{"name", is_text, false},       {"outline", is_digest, false},
                                     {"source", is_source, false},   {"axes", is_axes, false},
                                     {"isolated", is_flag, false},   {"version", is_text, false},
                                     {"started_at", is_time, false}, {"wall_s", is_amount, false},
                                     {"shards", is_shard, false},    {"parts", is_parts, false},
                                     {"cells", is_count, false},     {"guide", is_guide, true},
                                     {"tags", is_texts, true},       {0}};
    const char *wrong = check_members(header, members);
    const json_t *parts = json_object_get(header, "parts");
    for (size_t i = 0; !wrong && i < json_array_size(parts); i++) {
        wrong =
            document_number(json_array_get(parts, i), "shard") > document_number(header, "shards")
                ? "parts"
                : NULL;
    }
    return wrong || document_number(header, "cells") > 0 ? wrong : "cells";
}

static bool is_build(const json_t *value)
{
    static const member members[] = {
        {"id", is_count, false}, {"targets", is_texts, false}, {"log", is_log, false}, {0}};
    bool fine =
        !check_members(value, members) && json_array_size(json_object_get(value, "targets")) > 0;
    for (const field *f = usage_fields; f->key; f++) {
        const json_t *used = json_object_get(value, f->key);
        fine &= !used || is_amount(used);
    }
    return fine;
}

static bool is_product(const json_t *value)
{
    static const member members[] = {{"path", is_text, false},
                                     {"size", is_count, false},
                                     {"sha256", is_digest, true},
                                     {"glibc", is_text, true},
                                     {"glibcxx", is_text, true},
                                     {"cxxabi", is_text, true},
                                     {0}};
    return !check_members(value, members);
}

static bool is_products(const json_t *value)
{
    return is_list_of(value, is_product);
}

static bool is_kept_file(const json_t *value)
{
    static const member members[] = {
        {"path", is_text, false}, {"size", is_count, false}, {"sha256", is_sha256, false}, {0}};
    return !check_members(value, members) && kept_path_is_fit(document_text(value, "path"));
}

static bool is_kept(const json_t *value)
{
    return is_list_of(value, is_kept_file);
}

/* The id follows from the values, as it does in a matrix. */
static bool has_its_axes(const json_t *row, const json_t *header)
{
    SCOPED_ARENA(a);
    const json_t *values = json_object_get(row, "axes");
    text_list axes = document_texts(a, header, "axes");
    buffer id = {0};
    for (size_t i = 0; i < axes.count; i++) {
        const char *value = document_text(values, axes.items[i]);
        bool plain = i < FIXED_AXES || text_equal(axes.items[i], "torch");
        if (!value) {
            return false;
        }
        buffer_print(a, &id, "%s%s%s%s", i ? "-" : "",
                     i == AXIS_GENCODE ? ""
                     : i == AXIS_GCC   ? compiler_kind(value)
                                       : axes.items[i],
                     plain ? "" : "=", i == AXIS_GCC ? compiler_version(value) : value);
    }
    return json_object_size(values) == axes.count &&
           text_equal(id.data, document_text(row, "id")) &&
           target_parse(a, document_text(values, "gencode")).count > 0;
}

static const char *check_verdict(const json_t *row)
{
    static const member explained[] = {
        {"evidence", is_text, false}, {"advice", is_text, false}, {0}};
    static const member proven[] = {{"basis", is_text, false}, {"stage", is_text, false}, {0}};
    SCOPED_ARENA(a);
    result r;
    record_from_json(&r, a, row, result_fields);
    if (!text_equal(verdict_name(r.verdict), document_text(row, "verdict"))) {
        return "verdict";
    }
    if (r.verdict == VERDICT_PASS || r.verdict == VERDICT_PENDING) {
        return document_text(row, "cause") ? "cause"
               : r.verdict == VERDICT_PASS ? check_members(row, proven)
                                           : NULL;
    }
    return r.cause ? check_members(row, explained) : "cause";
}

const char *bundle_check_cell(const json_t *row, const json_t *header)
{
    static const member members[] = {{"position", is_count, false},
                                     {"id", is_word, false},
                                     {"axes", is_names, false},
                                     {"selected", is_flag, false},
                                     {"elsewhere", is_flag, false},
                                     {"cause", is_text, true},
                                     {"resolved", is_names, false},
                                     {"fingerprints", is_names, false},
                                     {"recipe", is_digest, true},
                                     {"proof", is_count, true},
                                     {"git", is_digest, true},
                                     {"evidence", is_text, true},
                                     {"advice", is_text, true},
                                     {"log", is_log, true},
                                     {"line", is_count, true},
                                     {"also", is_texts, false},
                                     {"notes", is_texts, false},
                                     {"artifacts", is_texts, false},
                                     {"files", is_products, false},
                                     {"kept", is_kept, true},
                                     {"kernels", is_sha256, true},
                                     {"file", is_text, true},
                                     {"file_line", is_count, true},
                                     {"decided_at", is_time, true},
                                     {"build", is_build, true},
                                     {"pack", is_pack, true},
                                     {0}};
    static const char *const choices[][2] = {{"basis", "@(built|grouped|probed)"},
                                             {"stage", "@(build|load|gpu)"}};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const json_t *value = json_object_get(row, choices[i][0]);
        if (!json_is_null(value) && !matches(value, choices[i][1])) {
            return choices[i][0];
        }
    }
    const char *wrong = check_members(row, members);
    return wrong                                                             ? wrong
           : !matches(json_object_get(row, "need"), "@(none|default|named)") ? "need"
           : !has_its_axes(row, header)                                      ? "axes"
                                                                             : check_verdict(row);
}

const char *bundle_check_file(const json_t *file)
{
    static const member members[] = {{"path", is_carried, false}, {"size", is_count, false}, {0}};
    return check_members(file, members);
}

void bundle_clean(json_t *record)
{
    for (size_t i = 0; i < json_array_size(record); i++) {
        bundle_clean(json_array_get(record, i));
    }
    for (void *at = json_object_iter(record); at; at = json_object_iter_next(record, at)) {
        bundle_clean(json_object_iter_value(at));
    }
    /* Jansson's own copy, whose length stays as it is. */
    for (char *at = (char *)json_string_value(record); at && *at; at++) {
        if (iscntrl((unsigned char)*at) && *at != '\n' && *at != '\t') {
            *at = '?';
        }
    }
}
