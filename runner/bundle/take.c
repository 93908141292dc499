#include "bundle/take.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "bundle/record.h"
#include "store/checks.h"
#include "store/parts.h"
#include "store/verdicts.h"

typedef struct {
    taker *t;
    const batch_file *file;
    take_mode mode;
    json_t *logs;   /* where each log that is wanted goes, by its name in the bundle */
    json_t *builds; /* their ids here, by those in the bundle */
} taking;

/* Parts have logs of the same name, and the bundle has no say in where a file goes. */
static void want_log(const taking *k, json_t *record)
{
    SCOPED_ARENA(a);
    const char *theirs = document_text(record, "log");
    if (!theirs) {
        return;
    }
    char *name = text_format(a, "%.180s", path_name(theirs));
    for (char *at = name; *at; at++) {
        *at = (char)(isalnum((unsigned char)*at) || strchr("._+=-", *at) ? *at : '_');
    }
    const char *ours =
        text_format(a, "logs/%ld/%.10s-%s", k->t->run,
                    digest_text(a, text_format(a, "%s %s", k->file->digest, theirs)), name);
    document_set_text(k->logs, theirs, ours);
    document_set_text(record, "log", ours);
}

static bool take_build(long *id, const taking *k, json_t *record, error *err)
{
    SCOPED_ARENA(a);
    const char *key = text_format(a, "%.0f", document_number(record, "id"));
    *id = json_is_object(record) ? (long)document_number(k->builds, key) : 0;
    if (*id || !json_is_object(record)) {
        return true;
    }
    want_log(k, record);
    usage used = {0};
    document_to_record(&used, a, record, usage_fields);
    const text_list targets = document_texts(a, record, "targets");
    return store_add_build(id, k->t->store, k->t->run, &targets, document_text(record, "log"),
                           &used, err) &&
           json_object_set_new(k->builds, key, json_integer(*id)) == 0;
}

static bool is_check_of(const json_t *row, const json_t *now)
{
    return record_was_checked(row) && (record_awaits_check(now) || record_was_checked(now)) &&
           json_equal(json_object_get(row, "files"), json_object_get(now, "files"));
}

static bool take_cell(void *context, json_t *row, error *err)
{
    SCOPED_ARENA(a);
    const taking *k = context;
    taker *t = k->t;
    if (k->mode != TAKE_CHECKS && !store_place_cell(t->store, t->run, row, err)) {
        return false;
    }
    if (!document_flag(row, "selected") || document_flag(row, "elsewhere")) {
        return true;
    }
    const json_t *rows = store_cell_now(a, t->store, t->run, row, err);
    const json_t *now = json_array_get(rows, 0);
    if (!now) {
        return rows &&
               error_set(err, STATUS_USAGE,
                         "%s has the cell %s, which run %ld has not; it is of another matrix",
                         k->file->path, document_text(row, "id"), t->run);
    }
    bool check = k->mode != TAKE_ALL && is_check_of(row, now);
    if (k->mode != TAKE_ALL &&
        (record_rank(row) <= record_rank(now) || (k->mode == TAKE_CHECKS && !check))) {
        return true;
    }
    t->changed++;
    want_log(k, row);
    long build = 0;
    return check ? store_save_check(t->store, t->run, row, err)
                 : take_build(&build, k, json_object_get(row, "build"), err) &&
                       store_take_cell(t->store, t->run, row, build, err);
}

static const char *place_log(void *context, arena *a, const char *name)
{
    const taking *k = context;
    const char *ours = document_text(k->logs, name);
    const char *path = ours ? path_join(a, k->t->state, ours) : NULL;
    if (path && !path_exists(path)) {
        text_list_add(k->t->a, &k->t->written, text_copy(k->t->a, path));
    }
    return path;
}

bool take_bundle(taker *t, const batch_file *file, take_mode mode, error *err)
{
    SCOPED_ARENA(a);
    taking k = {t, file, mode, document_own(a, json_object()), document_own(a, json_object())};
    const json_t *header =
        bundle_read(a, file->path, &(bundle_visitor){take_cell, place_log, &k}, err);
    return header && (json_equal(header, file->header) ||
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
