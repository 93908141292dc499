#include "cli/news.h"

#include "cli/hunt.h"
#include "cli/notify.h"
#include "cli/show.h"
#include "report/changes.h"
#include "source/history.h"
#include "store/changes.h"
#include "store/commits.h"

bool news_note_tags(store *s, const char *name, const source *pinned, error *err)
{
    SCOPED_ARENA(a);
    if (!pinned->commit) {
        return true;
    }
    const source_history *commits = history_open(a, pinned, err);
    return commits && store_note_tags(s, name, history_tags(commits), err);
}

/* A shard is a part of a run, and a working tree is nobody else's business. Nor is another branch,
 * once the file's own ref has been swept. */
static bool is_public(const sweep *s, const invocation *asked, const json_t *run)
{
    error none;
    return !option_text(asked, OPTION_NO_NOTIFY) && !option_text(asked, OPTION_WORKTREE) &&
           !option_text(asked, OPTION_SHARD) &&
           (!document_text(run, "branch") ||
            store_front_run(s->store, s->matrix->name, &none) == s->run);
}

/* A public run's news is all that has not been told yet. */
static bool compare_for_news(json_t *run, const sweep *s, const invocation *asked, error *err)
{
    if (!store_compare(run, s->store, (baseline){.announced = is_public(s, asked, run)}, err)) {
        return false;
    }
    report_changes(run);
    return true;
}

/* The commit at which the cell last passed, if it has regressed since and nobody knows why. */
static const char *last_good(const json_t *diff, const char *id)
{
    const json_t *moved = json_object_get(json_object_get(diff, "cells"), id);
    const json_t *old = json_object_get(moved, "old");
    const json_t *now = json_object_get(moved, "new");
    bool open = text_equal(document_text(old, "verdict"), "pass") &&
                !text_equal(document_text(now, "verdict"), "error") &&
                !json_is_object(json_object_get(now, "first_bad"));
    return open ? document_text(old, "commit") : NULL;
}

static const cell *cell_named(const grid *g, const char *id)
{
    const cell *c = g->items;
    while (!text_equal(c->id, id)) {
        c++;
    }
    return c;
}

/* One search stands for all the cells of the finding that passed at the same commit. */
static bool trace_finding(const sweep *s, const invocation *asked, const json_t *diff,
                          const text_list *ids, error *err)
{
    size_t first = 0;
    while (first < ids->count && !last_good(diff, ids->items[first])) {
        first++;
    }
    const char *passed = first < ids->count ? last_good(diff, ids->items[first]) : NULL;
    if (!passed || text_equal(passed, s->source->commit)) {
        return true;
    }
    fprintf(stderr, "bisect: %s passed at %.10s\n", ids->items[first], passed);
    sweep steps = *s;
    steps.rebuild = steps.retry_failed = steps.fail_fast = false;
    matrix m = *s->matrix;
    source good;
    quarry found = {0};
    error why = {0};
    bool ended = hunt_pin(&good, asked, &m, passed, &why) &&
                 hunt_culprit(&found, asked, &steps, cell_named(s->grid, ids->items[first]), &good,
                              s->source, &why);
    if (!ended && why.status >= STATUS_SIGNAL) {
        return error_set(err, why.status, "stopped while bisecting; run %ld is finished", s->run);
    }
    if (!ended || !found.guilty.commit) {
        fprintf(stderr, "bisect: no answer: %s\n", ended ? found.why_not : why.text);
        return true;
    }
    bool stored = store_begin(s->store, err);
    for (size_t i = first; stored && i < ids->count; i++) {
        stored = !text_equal(last_good(diff, ids->items[i]), passed) ||
                 store_note_culprit(s->store, m.name, ids->items[i], s->source->commit,
                                    &found.guilty, err);
    }
    return store_end(s->store, stored, err);
}

bool news_trace(const sweep *s, const invocation *asked, error *err)
{
    SCOPED_ARENA(a);
    if (!news_note_tags(s->store, s->matrix->name, s->source, err) ||
        !store_end_culprits(s->store, s->run, err)) {
        return false;
    }
    if (!option_text(asked, OPTION_BISECT) || !text_equal(s->source->kind, "commit")) {
        return true;
    }
    json_t *run = show_read(a, s->store, s->run, err);
    const json_t *diff =
        run && compare_for_news(run, s, asked, err) ? changes_document(a, run) : NULL;
    const json_t *findings = json_object_get(diff, "findings");
    bool fine = diff;
    for (size_t i = 0; fine && i < json_array_size(findings); i++) {
        text_list ids = document_texts(a, json_array_get(findings, i), "cells");
        fine = trace_finding(s, asked, diff, &ids, err);
    }
    return fine;
}

bool news_tell(const sweep *s, const invocation *asked, json_t *results, const char *site,
               error *err)
{
    SCOPED_ARENA(a);
    if (!is_public(s, asked, results)) {
        return true;
    }
    if (s->matrix->notify.command) {
        if (!compare_for_news(results, s, asked, err)) {
            return false;
        }
        error why;
        if (!notify_tell(s->matrix, changes_document(a, results), site, &why)) {
            fprintf(
                stderr,
                "cusweep: warning: notify failed: %s. The next run reports these changes again.\n",
                why.text);
            return true;
        }
    }
    return store_announce(s->store, s->run, err);
}
