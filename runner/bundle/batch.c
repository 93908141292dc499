#include "bundle/batch.h"

#include "base/digest.h"

/* What `latest`, or a version that is not exact, stood for. */
static const struct {
    const char *tool;
    const char *axes[4]; /* whose values choose it */
} choices[] = {{"gcc", {"gcc"}},
               {"cuda", {"cuda"}},
               {"torch", {"torch", "cuda", "python"}},
               {"python", {"torch", "cuda", "python"}}};

typedef struct {
    arena *a;
    batch *b;
    const char *path;
    struct {
        size_t *items;
        size_t count;
    } held;           /* the positions of the file's own cells */
    json_t *versions; /* of this file alone */
} surveyor;

static const char *choice_key(arena *a, const json_t *row, size_t choice)
{
    buffer key = {0};
    buffer_print(a, &key, "%s for", choices[choice].tool);
    for (const char *const *axis = choices[choice].axes; *axis; axis++) {
        const char *value = document_text(json_object_get(row, "axes"), *axis);
        if (value) {
            buffer_print(a, &key, " %s=%s", *axis, value);
        }
    }
    return key.data;
}

static void note_versions(json_t *versions, const json_t *row, const char *where)
{
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const char *version = document_text(json_object_get(row, "resolved"), choices[i].tool);
        const char *key = choice_key(a, row, i);
        if (version && !json_object_get(versions, key)) {
            json_object_set_new(versions, key,
                                json_pack("{so so}", "version",
                                          document_string(text_format(a, "%.40s", version)),
                                          "where", document_string(where)));
        }
    }
}

static bool same_versions(json_t *ours, const json_t *theirs, error *err)
{
    for (void *at = json_object_iter(ours); at; at = json_object_iter_next(ours, at)) {
        const json_t *one = json_object_iter_value(at);
        const json_t *other = json_object_get(theirs, json_object_iter_key(at));
        if (other && !text_equal(document_text(one, "version"), document_text(other, "version"))) {
            return error_set(err, STATUS_USAGE,
                             "%s and %s resolved different versions: %s is %s and %s; give all "
                             "machines the same toolchains",
                             document_text(one, "where"), document_text(other, "where"),
                             json_object_iter_key(at), document_text(one, "version"),
                             document_text(other, "version"));
        }
    }
    return true;
}

static const char *revision(arena *a, const json_t *header)
{
    const json_t *from = json_object_get(header, "source");
    bool committed = text_equal(document_text(from, "kind"), "commit");
    return text_format(a, "%s %.12s", committed ? "commit" : "content",
                       document_text(from, committed ? "commit" : "tree"));
}

static bool same_member(const json_t *ours, const json_t *theirs, const char *key)
{
    const json_t *one = json_object_get(ours, key);
    const json_t *other = json_object_get(theirs, key);
    return one == other || json_equal(one, other);
}

/* The URL is not compared: a checkout may lie anywhere. */
static bool same_run(const batch_file *file, const json_t *header, const char *other, error *err)
{
    SCOPED_ARENA(a);
    const json_t *ours = json_object_get(file->header, "source");
    const json_t *theirs = json_object_get(header, "source");
    if (!same_member(ours, theirs, "commit") || !same_member(ours, theirs, "tree") ||
        !same_member(ours, theirs, "kind")) {
        return error_set(
            err, STATUS_USAGE,
            "%s and %s are of different commits: %s and %s; sweep all parts with the same --ref",
            file->path, other, revision(a, file->header), revision(a, header));
    }
    if (!same_member(file->header, header, "shards")) {
        return error_set(err, STATUS_USAGE,
                         "%s and %s are split differently: into %.0f and %.0f parts; give all the "
                         "same N in --shard K/N",
                         file->path, other, document_number(file->header, "shards"),
                         document_number(header, "shards"));
    }
    static const char *const keys[] = {"name", "outline", "axes", "cells", "isolated"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!same_member(file->header, header, keys[i])) {
            return error_set(err, STATUS_USAGE,
                             "%s and %s are of different matrices; sweep all parts with the same "
                             "matrix file, --only and --isolate",
                             file->path, other);
        }
    }
    return true;
}

static bool survey_cell(void *context, json_t *row, error *err)
{
    (void)err;
    surveyor *s = context;
    if (document_flag(row, "selected") && !document_flag(row, "elsewhere")) {
        LIST_ADD(s->a, &s->held, (size_t)document_number(row, "position"));
        note_versions(s->versions, row, s->path);
    }
    return true;
}

static bool share_an_origin(const batch_file *one, const batch_file *other)
{
    const json_t *ours = json_object_get(one->header, "parts");
    const json_t *theirs = json_object_get(other->header, "parts");
    for (size_t i = 0; i < json_array_size(ours); i++) {
        for (size_t j = 0; j < json_array_size(theirs); j++) {
            if (same_member(json_array_get(ours, i), json_array_get(theirs, j), "origin")) {
                return true;
            }
        }
    }
    return false;
}

/* Two bundles of one sweep, such as before and after a GPU check, may have the same cells. */
static bool claim_cells(const surveyor *s, error *err)
{
    batch *b = s->b;
    size_t allowed = 0;
    for (size_t i = 0; i < s->held.count; i++) {
        size_t *holder = &b->holders[s->held.items[i]];
        if (*holder && *holder != allowed &&
            !share_an_origin(&b->items[*holder - 1], &b->items[b->count - 1])) {
            return error_set(err, STATUS_USAGE,
                             "%s and %s are two sweeps of the same cells; import one of them, or "
                             "one after the other",
                             b->items[*holder - 1].path, s->path);
        }
        allowed = *holder;
        *holder = *holder ? *holder : b->count;
    }
    return true;
}

static bool survey_file(batch *b, arena *a, const char *path, error *err)
{
    SCOPED_ARENA(scratch);
    surveyor s = {
        .a = scratch, .b = b, .path = path, .versions = document_own(scratch, json_object())};
    batch_file file = {.path = path,
                       .header = bundle_read(
                           a, path, &(bundle_visitor){.on_cell = survey_cell, .context = &s}, err)};
    if (!file.header ||
        (b->count > 0 && !same_run(&file, b->items[0].header, b->items[0].path, err)) ||
        !same_versions(s.versions, b->versions, err)) {
        return false;
    }
    file.digest = digest_file(a, path);
    if (!b->holders) {
        b->cells = (size_t)document_number(file.header, "cells");
        b->holders = arena_alloc(a, b->cells, sizeof *b->holders);
    }
    LIST_ADD(a, b, file);
    json_object_update_missing(b->versions, s.versions);
    return (file.digest || error_system(err, "cannot read %s", path)) && claim_cells(&s, err);
}

bool batch_survey(batch *out, arena *a, const text_list *paths, error *err)
{
    *out = (batch){.versions = document_own(a, json_object())};
    for (size_t i = 0; i < paths->count; i++) {
        if (!survey_file(out, a, paths->items[i], err)) {
            return false;
        }
    }
    return true;
}

text_list batch_missing(arena *a, const batch *b)
{
    size_t shards = (size_t)document_number(b->items[0].header, "shards");
    bool *held = arena_alloc(a, shards + 1, sizeof *held);
    for (size_t i = 0; i < b->count; i++) {
        const json_t *parts = json_object_get(b->items[i].header, "parts");
        for (size_t j = 0; j < json_array_size(parts); j++) {
            held[(size_t)document_number(json_array_get(parts, j), "shard")] = true;
        }
    }
    text_list missing = {0};
    for (size_t shard = 1; shard <= shards; shard++) {
        if (!held[shard]) {
            text_list_add(a, &missing, text_format(a, "%zu/%zu", shard, shards));
        }
    }
    return missing;
}

bool batch_fits(const batch *b, const json_t *header, const json_t *decided, error *err)
{
    SCOPED_ARENA(a);
    const char *run = text_format(a, "run %.0f", document_number(header, "run"));
    json_t *versions = document_own(a, json_object());
    for (size_t i = 0; i < json_array_size(decided); i++) {
        const json_t *row = json_array_get(decided, i);
        size_t position = (size_t)document_number(row, "position");
        if (position < b->cells && !b->holders[position]) {
            note_versions(versions, row, run);
        }
    }
    return same_run(&b->items[0], header, run, err) && same_versions(b->versions, versions, err);
}
