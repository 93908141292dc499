#include "bundle/take.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/document.h"
#include "base/file.h"
#include "bundle/bundle.h"
#include "store/checks.h"
#include "store/parts.h"
#include "store/verdicts.h"

typedef struct {
    taker *t;
    const batch_file *file;
    take_mode mode;
    text_map *logs;   /* where each log that is wanted goes, by its name in the bundle */
    text_map *builds; /* their ids here, by those in the bundle */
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

static bool take_cell(void *context, run_cell *c, error *err)
{
    SCOPED_ARENA(a);
    const taking *k = context;
    taker *t = k->t;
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
    return check ? store_save_check(t->store, c, err)
                 : take_build(c, k, err) && store_save_cell(t->store, c, err);
}

static const char *place_log(void *context, arena *a, const char *name)
{
    const taking *k = context;
    const char *ours = map_get(k->logs, name);
    const char *path = ours ? path_join(a, k->t->state, ours) : NULL;
    if (path && !path_exists(path)) {
        text_list_add(k->t->a, &k->t->written, text_copy(k->t->a, path));
    }
    return path;
}

bool take_bundle(taker *t, const batch_file *file, take_mode mode, error *err)
{
    SCOPED_ARENA(a);
    taking k = {t, file, mode, map_new(a), map_new(a)};
    const run_record *header =
        bundle_read(a, file->path, &(bundle_visitor){take_cell, place_log, &k, NULL}, err);
    return header && (text_equal(digest_file(a, file->path), file->digest) ||
                      error_set(err, STATUS_NO_ANSWER,
                                "%s changed while it was read; import it again", file->path));
}

void take_back(const taker *t)
{
    SCOPED_ARENA(a);
    for (size_t i = 0; i < t->written.count; i++) {
        unlink(t->written.items[i]);
        /* It fails for as long as the folder holds anything. */
        rmdir(path_parent(a, t->written.items[i]));
    }
}
