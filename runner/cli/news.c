#include "cli/news.h"

#include "cli/hunt.h"
#include "cli/notify.h"
#include "history/history.h"
#include "source/history.h"
#include "store/changes.h"
#include "store/commits.h"

bool news_note_tags(store *s, const char *name, const source *pinned, error *err)
{
    SCOPED_ARENA(a);
    if (!pinned->commit) {
        return true;
    }
    const commit_graph *commits = commits_open(a, pinned, err);
    const pairs tags = commits ? commits_tags(commits) : (pairs){0};
    return commits && store_note_tags(s, name, &tags, err);
}

/* A shard is a part of a run, and a working tree is nobody else's business. Nor is another branch,
 * once the file's own ref has been swept. */
static bool is_public(const sweep *s, const run_options *asked, const run_record *run)
{
    error none;
    return !asked->no_notify && !asked->worktree && !asked->shard &&
           (!run->branch || store_front_run(s->store, s->matrix->name, &none) == s->run);
}

/* A public run's news is all that has not been told yet. */
static bool compare_for_news(run_record *run, arena *a, const sweep *s, const run_options *asked,
                             error *err)
{
    if (!store_compare(run, a, s->store, (baseline){.announced = is_public(s, asked, run)}, err)) {
        return false;
    }
    history_compare(run, a);
    return true;
}

/* The commit at which the cell last passed, if it has regressed since and nobody knows why. */
static const char *last_good(const run_cell *c)
{
    return c->change == CHANGE_REGRESSED && !c->first_bad.commit ? c->was.commit : NULL;
}

/* One search stands for all the cells of the finding that passed at the same commit. */
static bool trace_finding(const sweep *s, const run_options *asked, const cell_refs *cells,
                          error *err)
{
    size_t first = 0;
    while (first < cells->count && !last_good(cells->items[first])) {
        first++;
    }
    const char *passed = first < cells->count ? last_good(cells->items[first]) : NULL;
    if (!passed || text_equal(passed, s->source->commit)) {
        return true;
    }
    fprintf(stderr, "bisect: %s passed at %.10s\n", cells->items[first]->id, passed);
    sweep steps = *s;
    steps.rebuild = steps.retry_failed = steps.fail_fast = false;
    matrix m = *s->matrix;
    source good;
    quarry found = {0};
    error why = {0};
    bool ended = hunt_pin(&good, asked, &m, passed, &why) &&
                 hunt_culprit(&found, asked, &steps, &s->grid->items[cells->items[first]->position],
                              &good, s->source, &why);
    if (!ended && why.status >= STATUS_SIGNAL) {
        return error_set(err, why.status, "stopped while bisecting; run %ld is finished", s->run);
    }
    if (!ended || !found.guilty.commit) {
        fprintf(stderr, "bisect: no answer: %s\n", ended ? found.why_not : why.text);
        return true;
    }
    bool stored = store_begin(s->store, err);
    for (size_t i = first; stored && i < cells->count; i++) {
        stored = !text_equal(last_good(cells->items[i]), passed) ||
                 store_note_culprit(s->store, m.name, cells->items[i]->id, s->source->commit,
                                    &found.guilty, err);
    }
    return store_end(s->store, stored, err);
}

bool news_trace(const sweep *s, const run_options *asked, error *err)
{
    SCOPED_ARENA(a);
    if (!news_note_tags(s->store, s->matrix->name, s->source, err) ||
        !store_end_culprits(s->store, s->run, err)) {
        return false;
    }
    if (!asked->bisect || s->source->kind != SOURCE_COMMIT) {
        return true;
    }
    run_record *run = store_read_derived(a, s->store, s->run, (baseline){0}, err);
    bool fine = run && compare_for_news(run, a, s, asked, err);
    const finding_list news = fine ? history_news(a, run) : (finding_list){0};
    EACH(f, &news) {
        fine = fine && trace_finding(s, asked, &f->cells, err);
    }
    return fine;
}

bool news_tell(const sweep *s, const run_options *asked, run_record *results, arena *a,
               const char *site, error *err)
{
    if (!is_public(s, asked, results)) {
        return true;
    }
    if (s->matrix->notify.command) {
        if (!compare_for_news(results, a, s, asked, err)) {
            return false;
        }
        error why;
        if (!notify_tell(s->matrix, results, site, &why)) {
            fprintf(
                stderr,
                "cusweep: warning: notify failed: %s. The next run reports these changes again.\n",
                why.text);
            return true;
        }
    }
    return store_announce(s->store, s->run, err);
}
