#include "driver/notify.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/masker.h"
#include "driver/bisect.h"
#include "history/history.h"
#include "report/report.h"
#include "source/commits.h"

/* The command writes to a file, and only this shell holds our pipe: a mailer that goes into the
 * background must not be waited for. */
#define STARTER "sh -ec \"$1\" <\"$CUSWEEP_DIFF\" >\"$2\" 2>&1; exit $?"

/* A first run is nothing new, unless it shows that something is wrong. */
static bool is_news(const run_record *run)
{
    return run->changes.old ? history_has_news(run) : run->summary.status != STATUS_OK;
}

static bool describe(process_spec *spec, arena *a, const char *folder, const run_record *run,
                     error *err)
{
    const char *json = path_join(a, folder, "diff.json");
    const char *formatted = path_join(a, folder, "summary.md");
    const char *words = path_join(a, folder, "summary.txt");
    const char *plain = changes_text(a, run, false);
    const char *markdown = changes_text(a, run, true);
    text_list_add_all(a, &spec->env, text_format(a, "CUSWEEP_DIFF=%s", json),
                      text_format(a, "CUSWEEP_SUMMARY=%s", formatted),
                      text_format(a, "CUSWEEP_TEXT=%s", words),
                      text_format(a, "CUSWEEP_SUBJECT=%s", changes_subject(a, run)),
                      text_format(a, "CUSWEEP_RUN=%ld", run->number), NULL);
    return document_write(json, report_diff(a, run), err) &&
           file_write(formatted, markdown, strlen(markdown), err) &&
           file_write(words, plain, strlen(plain), err);
}

/* Runs it, if what changed in the run is worth telling. False when it failed. */
static bool notify_tell(const matrix *m, const run_record *run, const char *site, error *err)
{
    SCOPED_ARENA(a);
    if (!m->notify.command || !(m->notify.always || is_news(run))) {
        return true;
    }
    const char *folder = folder_temporary(a, err);
    process_spec spec = {.folder = m->folder, .timeout_s = m->notify.timeout_s};
    if (!folder || !describe(&spec, a, path_absolute(a, NULL, folder), run, err)) {
        return false;
    }
    const char *said = path_absolute(a, NULL, path_join(a, folder, "output"));
    text_list_add(a, &spec.env, text_format(a, "CUSWEEP_SITE=%s", site));
    text_list_add_all(a, &spec.argv, "sh", "-c", STARTER, "notify", m->notify.command, said, NULL);
    const char *trouble = NULL;
    int code = process_capture(&trouble, a, &spec);
    error absent;
    const char *output = file_read(a, NULL, said, &absent);
    text_list secrets = {0};
    masker_learn_found(a, &secrets, NULL, m->notify.command,
                       credentials_in_script(a, m->notify.command));
    fputs(output ? masker_text(a, &secrets, output) : "", stderr);
    return code == 0 || (code > 0 ? error_set(err, STATUS_NO_ANSWER, "it exited with %d", code)
                                  : error_set(err, STATUS_NO_ANSWER, "%s", text_trim(a, trouble)));
}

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
    return !asked->no_notify && !asked->worktree && !asked->against && !asked->shard &&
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
    bisect_result found = {0};
    error why = {0};
    bool ended =
        load_source_at(&good, asked, &m, passed, &why) &&
        bisect_search(&found, asked, &steps, &s->grid->items[cells->items[first]->position], &good,
                      s->source, &why);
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
