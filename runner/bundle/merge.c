/* Which run each bundle goes to. */
#include "bundle/merge.h"

#include "bundle/take.h"
#include "store/commits.h"
#include "store/parts.h"
#include "store/project.h"

static bool look_up(origin_runs *out, store *s, const batch_file *file, error *err)
{
    EACH(part, &file->header->parts) {
        origin_runs known = {0};
        if (!store_find_origin(&known, s, part->origin, err)) {
            return false;
        }
        out->home = file->header->parts.count == 1 ? known.home : 0;
        out->merged = known.merged > out->merged ? known.merged : out->merged;
        out->replaced |= known.replaced;
    }
    return true;
}

/* A misfit is STATUS_USAGE; any other failure is the store's. */
static bool fits(store *s, const batch *b, long run, error *err)
{
    SCOPED_ARENA(a);
    run_cells decided = {0};
    const run_record *header = store_part_header(a, s, run, err);
    return header && store_resolved(&decided, a, s, run, err) &&
           batch_fits(b, header, &decided, err);
}

/* Leaves `*run` at 0 where the batch is to begin one. */
static bool find_incomplete(long *run, const merge_target *to, const batch *b, const char *name,
                            error *err)
{
    SCOPED_ARENA(a);
    run_list incomplete = {0};
    long latest = 0;
    if (batch_missing(a, b).count > 0 &&
        !store_incomplete_runs(&incomplete, &latest, a, to->store, name, err)) {
        return false;
    }
    error misfit = {0};
    EACH(other, &incomplete) {
        error why;
        if (fits(to->store, b, other->number, &why)) {
            *run = other->number;
            return true;
        }
        if (why.status != STATUS_USAGE) {
            *err = why;
            return false;
        }
        misfit = other->number == latest && !to->allow_new ? why : misfit;
    }
    return !*misfit.text ||
           error_set(err, STATUS_USAGE,
                     "%s. That run still lacks parts; --allow-new begins another", misfit.text);
}

static bool take_parts(taker *t, const batch *b, const origin_runs *known, error *err)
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
    origin_runs *known = arena_alloc(t->a, b->count, sizeof *known);
    bool only_home = b->items[0].header->shards == 1;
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
