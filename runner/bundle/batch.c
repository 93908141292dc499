#include "bundle/batch.h"

#include "base/digest.h"
#include "bundle/bundle.h"

/* What `latest`, or a version that is not exact, stood for. */
static const struct {
    const char *tool;
    const char *axes[4]; /* whose values choose it */
} choices[] = {{"gcc", {"gcc"}},
               {"clang", {"gcc"}},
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
    } held;             /* the positions of the file's own cells */
    text_map *versions; /* of this file alone */
} surveyor;

static const char *choice_key(arena *a, const run_cell *c, size_t choice)
{
    buffer key = {0};
    buffer_print(a, &key, "%s for", choices[choice].tool);
    for (const char *const *axis = choices[choice].axes; *axis; axis++) {
        const char *value = pairs_get(&c->axes, *axis);
        if (value) {
            buffer_print(a, &key, " %s=%s", *axis, value);
        }
    }
    return key.data;
}

static void note_versions(text_map *versions, const run_cell *c, const char *where)
{
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const char *version = pairs_get(&c->resolved, choices[i].tool);
        const char *key = choice_key(a, c, i);
        if (version && !map_has(versions, key)) {
            pair *noted = arena_alloc(versions->a, 1, sizeof *noted);
            *noted = (pair){where, text_format(versions->a, "%.40s", version)};
            map_set(versions, key, noted);
        }
    }
}

static bool same_versions(const text_map *ours, const text_map *theirs, error *err)
{
    EACH(key, &ours->keys) {
        const pair *one = map_get(ours, *key);
        const pair *other = map_get(theirs, *key);
        if (other && !text_equal(one->value, other->value)) {
            return error_set(err, STATUS_USAGE,
                             "%s and %s resolved different versions: %s is %s and %s; give all "
                             "machines the same toolchains",
                             one->name, other->name, *key, one->value, other->value);
        }
    }
    return true;
}

static const char *revision(arena *a, const source *from)
{
    return from->kind == SOURCE_COMMIT ? text_format(a, "commit %.12s", from->commit)
                                       : text_format(a, "content %.12s", from->tree);
}

/* The URL is not compared: a checkout may lie anywhere. */
static bool same_run(const batch_file *file, const run_record *theirs, const char *other,
                     error *err)
{
    SCOPED_ARENA(a);
    const run_record *ours = file->header;
    if (!text_equal(ours->source.commit, theirs->source.commit) ||
        !text_equal(ours->source.tree, theirs->source.tree) ||
        ours->source.kind != theirs->source.kind) {
        return error_set(
            err, STATUS_USAGE,
            "%s and %s are of different commits: %s and %s; sweep all parts with the same --ref",
            file->path, other, revision(a, &ours->source), revision(a, &theirs->source));
    }
    if (ours->shards != theirs->shards) {
        return error_set(err, STATUS_USAGE,
                         "%s and %s are split differently: into %ld and %ld parts; give all the "
                         "same N in --shard K/N",
                         file->path, other, ours->shards, theirs->shards);
    }
    bool same =
        text_equal(ours->name, theirs->name) && text_equal(ours->outline, theirs->outline) &&
        text_equal(text_list_join(a, &ours->axes, " "), text_list_join(a, &theirs->axes, " ")) &&
        ours->cell_count == theirs->cell_count && ours->isolated == theirs->isolated;
    return same || error_set(err, STATUS_USAGE,
                             "%s and %s are of different matrices; sweep all parts with the same "
                             "matrix file, --only and --isolate",
                             file->path, other);
}

static bool survey_cell(void *context, run_cell *c, error *err)
{
    (void)err;
    surveyor *s = context;
    if (c->selected && !c->elsewhere) {
        LIST_ADD(s->a, &s->held, (size_t)c->position);
        note_versions(s->versions, c, s->path);
    }
    return true;
}

static bool share_an_origin(const batch_file *one, const batch_file *other)
{
    EACH(ours, &one->header->parts) {
        EACH(theirs, &other->header->parts) {
            if (text_equal(ours->origin, theirs->origin)) {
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
    surveyor s = {.a = scratch, .b = b, .path = path, .versions = map_new(a)};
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
        b->cells = (size_t)file.header->cell_count;
        b->holders = arena_alloc(a, b->cells, sizeof *b->holders);
    }
    LIST_ADD(a, b, file);
    EACH(key, &s.versions->keys) {
        if (!map_has(b->versions, *key)) {
            map_set(b->versions, *key, map_get(s.versions, *key));
        }
    }
    return (file.digest || error_system(err, "cannot read %s", path)) && claim_cells(&s, err);
}

bool batch_survey(batch *out, arena *a, const text_list *paths, error *err)
{
    *out = (batch){.versions = map_new(a)};
    for (size_t i = 0; i < paths->count; i++) {
        if (!survey_file(out, a, paths->items[i], err)) {
            return false;
        }
    }
    return true;
}

text_list batch_missing(arena *a, const batch *b)
{
    size_t shards = (size_t)b->items[0].header->shards;
    bool *held = arena_alloc(a, shards + 1, sizeof *held);
    EACH(file, b) {
        EACH(part, &file->header->parts) {
            held[part->shard] = true;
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

bool batch_fits(const batch *b, const run_record *header, const run_cells *decided, error *err)
{
    SCOPED_ARENA(a);
    const char *run = text_format(a, "run %ld", header->number);
    text_map *versions = map_new(a);
    EACH(c, decided) {
        if ((size_t)c->position < b->cells && !b->holders[c->position]) {
            note_versions(versions, c, run);
        }
    }
    return same_run(&b->items[0], header, run, err) && same_versions(b->versions, versions, err);
}
