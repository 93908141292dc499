/* Which run each bundle goes to. */
#include "bundle/merge.h"

#include "base/file.h"
#include "bundle/take.h"
#include "store/commits.h"
#include "store/parts.h"
#include "store/project.h"

/* Where the state has met a bundle's sweeps before. */
typedef struct {
    long home;     /* the run of this machine that it is, or 0 */
    long merged;   /* the latest imported run that has it, or 0 */
    bool replaced; /* a later sweep of its shard has taken its place there */
} acquaintance;

static bool look_up(acquaintance *out, store *s, const batch_file *file, error *err)
{
    SCOPED_ARENA(a);
    const json_t *parts = json_object_get(file->header, "parts");
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const json_t *rows =
            store_runs_with(a, s, document_text(json_array_get(parts, i), "origin"), err);
        if (!rows) {
            return false;
        }
        for (size_t j = 0; j < json_array_size(rows); j++) {
            const json_t *row = json_array_get(rows, j);
            long run = (long)document_number(row, "run");
            out->home =
                !document_flag(row, "imported") && json_array_size(parts) == 1 ? run : out->home;
            out->merged = document_flag(row, "imported") && run > out->merged ? run : out->merged;
            out->replaced |= document_flag(row, "replaced");
        }
    }
    return true;
}

/* A misfit is STATUS_USAGE; any other failure is the store's. */
static bool fits(store *s, const batch *b, long run, error *err)
{
    SCOPED_ARENA(a);
    const json_t *header = store_part_header(a, s, run, err);
    const json_t *decided = header ? store_resolved(a, s, run, err) : NULL;
    return decided && batch_fits(b, header, decided, err);
}

/* Leaves `*run` at 0 where the batch is to begin one. */
static bool find_incomplete(long *run, const merge_target *to, const batch *b, const char *name,
                            error *err)
{
    SCOPED_ARENA(a);
    if (batch_missing(a, b).count == 0) {
        return true;
    }
    const json_t *rows = store_incomplete_runs(a, to->store, name, err);
    error refusal = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        error why;
        if (fits(to->store, b, (long)document_number(row, "run"), &why)) {
            *run = (long)document_number(row, "run");
            return true;
        }
        if (why.status != STATUS_USAGE) {
            *err = why;
            return false;
        }
        refusal = document_number(row, "latest") > 0 && !to->allow_new ? why : refusal;
    }
    return rows &&
           (!*refusal.text ||
            error_set(err, STATUS_USAGE,
                      "%s. That run still lacks parts; --allow-new begins another", refusal.text));
}

static bool take_parts(taker *t, const batch *b, const acquaintance *known, error *err)
{
    for (size_t i = 0; i < b->count; i++) {
        bool replacing = false;
        if (!known[i].replaced &&
            (!store_add_parts(&replacing, t->store, t->run, b->items[i].header, err) ||
             !take_bundle(t, &b->items[i], replacing ? TAKE_ALL : TAKE_BETTER, err))) {
            return false;
        }
    }
    return store_settle_imported(t->store, t->run, err);
}

static bool merge(taker *t, const merge_target *to, const batch *b, error *err)
{
    acquaintance *known = arena_alloc(t->a, b->count, sizeof *known);
    bool only_home = document_number(b->items[0].header, "shards") == 1;
    long merged = 0;
    for (size_t i = 0; i < b->count; i++) {
        if (!look_up(&known[i], to->store, &b->items[i], err)) {
            return false;
        }
        t->run = known[i].home;
        if (t->run &&
            (!fits(to->store, b, t->run, err) || !take_bundle(t, &b->items[i], TAKE_CHECKS, err))) {
            return false;
        }
        only_home &= t->run && t->run == known[0].home;
        merged = known[i].merged > merged ? known[i].merged : merged;
    }
    if (only_home) {
        return true;
    }
    t->run = merged;
    t->changed = 0;
    const char *name = store_name_bundle(t->a, to->store, b->items[0].header, err);
    return name &&
           (merged ? fits(to->store, b, merged, err)
                   : find_incomplete(&t->run, to, b, name, err)) &&
           (t->run || store_add_imported(&t->run, to->store, name, b->items[0].header, err)) &&
           take_parts(t, b, known, err);
}

static bool conclude(merge_result *out, arena *a, const taker *t, error *err)
{
    batch_file stored = {.header = store_part_header(a, t->store, t->run, err)};
    if (!stored.header) {
        return false;
    }
    *out = (merge_result){t->run, t->changed,
                          batch_missing(a, &(batch){.items = &stored, .count = 1})};
    return out->missing.count > 0 || store_end_culprits(t->store, t->run, err);
}

bool merge_batch(merge_result *out, arena *a, const merge_target *to, const batch *b, error *err)
{
    SCOPED_ARENA(scratch);
    taker t = {.a = scratch, .store = to->store, .state = to->state};
    if (store_begin(to->store, err) &&
        store_end(to->store, merge(&t, to, b, err) && conclude(out, a, &t, err), err)) {
        return true;
    }
    take_back(&t);
    return false;
}
