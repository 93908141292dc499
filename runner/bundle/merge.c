/* Which run each bundle goes to. */
#include "bundle/merge.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "bundle/bundle.h"
#include "model/kernel.h"
#include "store/kernels.h"
#include "store/parts.h"
#include "store/project.h"
#include "store/verdicts.h"

/* Copies the cells of one bundle into a run, with their builds and logs. */

typedef enum {
    TAKE_ALL,    /* the bundle's cells replace the run's */
    TAKE_BETTER, /* only those that tell more do */
    TAKE_CHECKS  /* the run is the bundle's own: only GPU checks of its very builds count */
} take_mode;

typedef struct {
    importer *t;
    const batch_file *file;
    take_mode mode;
    text_map *logs;   /* where each log that is wanted goes, by its name in the bundle */
    text_map *builds; /* their ids here, by those in the bundle */
    text_map *kept;   /* the digest of each kept file that is not here yet, by its place */
    text_map *tables; /* a cell that has each table of kernels, by the table's name */
    const char *temporary;
} taking;

/* Parts have logs of the same name, and the bundle has no say in where a file goes. */
static const char *want_log(const taking *k, const char *theirs)
{
    SCOPED_ARENA(a);
    if (!theirs) {
        return NULL;
    }
    char *name = text_format(a, "%.180s", path_name(theirs));
    for (char *at = name; *at; at++) {
        *at = (char)(isalnum((unsigned char)*at) || strchr("._+=-", *at) ? *at : '_');
    }
    const char *ours =
        text_format(k->logs->a, "logs/%ld/%.10s-%s", k->t->run,
                    digest_text(a, text_format(a, "%s %s", k->file->digest, theirs)), name);
    map_set(k->logs, theirs, ours);
    return ours;
}

static bool take_build(run_cell *c, const taking *k, error *err)
{
    SCOPED_ARENA(a);
    if (!c->build) {
        return true;
    }
    const char *key = text_format(a, "%ld", c->build->id);
    long *id = map_get(k->builds, key);
    if (!id) {
        run_build ours = *c->build;
        ours.run = c->run;
        ours.log = want_log(k, ours.log);
        id = arena_alloc(k->builds->a, 1, sizeof *id);
        map_set(k->builds, key, id);
        if (!store_add_build(id, k->t->store, &ours, err)) {
            return false;
        }
    }
    c->build_id = *id;
    return true;
}

static bool is_check_of(const run_cell *c, const run_cell *now)
{
    SCOPED_ARENA(a);
    return c->result.stage == STAGE_GPU &&
           (cell_awaits_check(now) || now->result.stage == STAGE_GPU) &&
           json_equal(document_own(a, record_value(c, run_cell_fields, "files")),
                      document_own(a, record_value(now, run_cell_fields, "files")));
}

/* How much a cell tells. Of two, the higher stands: a verdict above an error, a check above none,
 * and a failure above a pass. */
static int rank_of(const run_cell *c)
{
    verdict v = c->result.verdict;
    int rank = v == VERDICT_PENDING ? 0 : v == VERDICT_ERROR ? 1 : v == VERDICT_PASS ? 2 : 3;
    return rank > 0 && c->result.stage == STAGE_GPU ? rank + 3 : rank;
}

static void want_products(const taking *k, const run_cell *c)
{
    SCOPED_ARENA(a);
    EACH(file, &c->result.kept) {
        const char *place = kept_file_place(a, file);
        if (!text_equal(digest_file(a, path_join(a, k->t->state, place)), file->sha256)) {
            map_set(k->kept, place, text_copy(k->kept->a, file->sha256));
        }
    }
    if (c->result.kernels) {
        map_set(k->tables, text_format(a, BUNDLE_KERNELS "%s", c->result.kernels),
                text_copy(k->tables->a, c->id));
    }
}

static bool refuse_misnamed(const taking *k, const char *name, error *err)
{
    return error_set(err, STATUS_USAGE, "%s is damaged: %s has another digest", k->file->path,
                     name);
}

/* They are named by their digests, which other runs trust. What a bundle lacks stays missing. */
static bool take_products(const taking *k, error *err)
{
    EACH(name, &k->kept->keys) {
        SCOPED_ARENA(a);
        const char *path = path_join(a, k->t->state, *name);
        if (path_exists(path) && !text_equal(digest_file(a, path), map_get(k->kept, *name))) {
            unlink(path);
            return refuse_misnamed(k, *name, err);
        }
    }
    EACH(name, &k->tables->keys) {
        SCOPED_ARENA(a);
        const char *path = path_join(a, k->temporary, *name);
        struct stat info;
        if (stat(path, &info) != 0) {
            continue;
        }
        const char *table =
            info.st_size <= KERNEL_TABLE_MAX_BYTES ? file_read(a, NULL, path, err) : "";
        const char *digest = NULL;
        if (!table ||
            !store_add_kernels(&digest, a, k->t->store, map_get(k->tables, *name), table, err) ||
            !(text_equal(digest, path_name(*name)) || refuse_misnamed(k, *name, err))) {
            return false;
        }
    }
    return true;
}

static bool take_cell(void *context, run_cell *c, error *err)
{
    SCOPED_ARENA(a);
    const taking *k = context;
    importer *t = k->t;
    c->run = t->run;
    c->build_id = 0;
    if (k->mode != TAKE_CHECKS && !store_place_cell(t->store, c, err)) {
        return false;
    }
    if (!c->selected || c->elsewhere) {
        return true;
    }
    run_cell now;
    if (!store_cell_now(&now, a, t->store, c, err)) {
        return false;
    }
    if (!now.id) {
        return error_set(err, STATUS_USAGE,
                         "%s has the cell %s, which run %ld has not; it is of another matrix",
                         k->file->path, c->id, t->run);
    }
    bool check = k->mode != TAKE_ALL && is_check_of(c, &now);
    if (k->mode != TAKE_ALL &&
        (rank_of(c) <= rank_of(&now) || (k->mode == TAKE_CHECKS && !check))) {
        return true;
    }
    t->changed++;
    c->log = want_log(k, c->log);
    want_products(k, c);
    return check ? store_save_check(t->store, c, err)
                 : take_build(c, k, err) && store_save_cell(t->store, c, err);
}

static const char *place_file(void *context, arena *a, const char *name)
{
    const taking *k = context;
    if (map_has(k->tables, name)) {
        return path_join(a, k->temporary, name);
    }
    const char *ours = map_has(k->kept, name) ? name : map_get(k->logs, name);
    const char *path = ours ? path_join(a, k->t->state, ours) : NULL;
    if (path && !path_exists(path)) {
        text_list_add(k->t->a, &k->t->written, text_copy(k->t->a, path));
    }
    return path;
}

static bool take_bundle(importer *t, const batch_file *file, take_mode mode, error *err)
{
    SCOPED_ARENA(a);
    taking k = {t,          file,       mode,       map_new(a),
                map_new(a), map_new(a), map_new(a), folder_temporary(a, err)};
    const run_record *header =
        k.temporary
            ? bundle_read(a, file->path, &(bundle_visitor){take_cell, place_file, &k, NULL}, err)
            : NULL;
    return header && take_products(&k, err) &&
           (text_equal(digest_file(a, file->path), file->digest) ||
            error_set(err, STATUS_NO_ANSWER, "%s changed while it was read; import it again",
                      file->path));
}

void take_back(const importer *t)
{
    SCOPED_ARENA(a);
    for (size_t i = 0; i < t->written.count; i++) {
        unlink(t->written.items[i]);
        /* It fails for as long as the folder holds anything. */
        rmdir(path_parent(a, t->written.items[i]));
    }
}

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

static bool take_parts(importer *t, const batch *b, const origin_runs *known, error *err)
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

static bool merge(importer *t, const merge_target *to, const batch *b, error *err)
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

static bool conclude(merge_result *out, arena *a, const importer *t, error *err)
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
    importer t = {.a = scratch, .store = to->store, .state = to->state};
    if (store_begin(to->store, err) &&
        store_end(to->store, merge(&t, to, b, err) && conclude(out, a, &t, err), err)) {
        return true;
    }
    take_back(&t);
    return false;
}
