/* Which files the site has, and which of them can stay as they are. */
#include "site/site.h"

#include <pthread.h>

#include "base/asset.h"
#include "base/digest.h"
#include "base/file.h"
#include "report/report.h"
#include "site/data.h"
#include "site/pages.h"
#include "site/wheels.h"

/* The files that a run has for good: its page, the details of its cells, and its grid for other
 * pages. */

enum {
    CELLS_WORTH_A_THREAD = 1000
};

typedef struct {
    text_list names; /* from run_files_names */
    place at;
    const text_map *parts;
    const run_record *run;
} run_files;

/* Reading a large run takes as long as drawing it, so one is drawn while the next is read. */
typedef struct {
    run_files files;
    arena *a;
    draft d;
    error err;
    pthread_t thread;
    bool running;
} run_writer;

static text_list run_files_names(arena *a, const timeline *t, long run)
{
    text_list names = {0};
    text_list_add_all(a, &names, text_format(a, "%srun-%ld.html", t->home, run),
                      text_format(a, "%srun-%ld.js", t->home, run),
                      text_format(a, "%srun-%ld.grid.js", t->home, run), NULL);
    return names;
}

static void run_files_put(const run_files *files, draft *d)
{
    SCOPED_ARENA(a);
    markup page = {.a = a, .parts = files->parts};
    page_of_run(&page, &files->at, files->run);
    draft_put(d, files->names.items[0], page.text.data);
    draft_put_script(d, files->names.items[1], document_dump(a, data_details(a, files->run)));
    const table cells = table_of(a, files->run);
    draft_put_script(d, files->names.items[2],
                     document_dump(a, document_own(a, data_run(files->run, &cells))));
}

static void *write_and_free(void *writer)
{
    run_writer *w = writer;
    run_files_put(&w->files, &w->d);
    arena_free(w->a);
    return NULL;
}

/* Waits for it, and passes a failure on to the draft. */
static void run_writer_finish(run_writer *w, draft *d)
{
    if (w->running) {
        pthread_join(w->thread, NULL);
        w->running = false;
    }
    if (w->d.failed && !d->failed) {
        *d->err = w->err;
        d->failed = true;
    }
}

/* Waits for the writer's last run, and begins with this one. Takes the arena, which holds the names
 * and the run; nothing else may use those any more. */
static void run_writer_start(run_writer *w, arena *a, const run_files *files, draft *d)
{
    run_writer_finish(w, d);
    *w = (run_writer){.files = *files, .a = a, .d = *d};
    w->d.err = &w->err;
    w->running = files->run->cells.count >= CELLS_WORTH_A_THREAD &&
                 pthread_create(&w->thread, NULL, write_and_free, w) == 0;
    if (!w->running) {
        write_and_free(w);
    }
}

/* For the logs of earlier runs, newest first. The latest run has all of its own. */
#define EARLIER_LOG_BYTES (50LL * 1024 * 1024)

typedef struct {
    const site_request *request;
    long front;
    draft d;
    site_logs logs;
    markup blank;
    run_writer writer;
    place inner; /* of the pages in a matrix's folder */
    struct {
        timeline *items;
        size_t count;
    } matrices;
} site;

static const char *const exports[] = {"results.json", "badge.svg", "grid.svg"};

/* Joins the files of a folder of web/, and returns the digest. */
static const char *put_asset(site *s, arena *a, const char *name, const char *folder)
{
    buffer whole = {0};
    for (const asset *row = asset_table; row->name; row++) {
        if (text_starts(row->name, folder)) {
            buffer_print(a, &whole, "%s", row->text);
        }
    }
    draft_put(&s->d, name, buffer_text(&whole));
    return digest_text(a, buffer_text(&whole));
}

static bool read_matrices(site *s, arena *a)
{
    const site_request *r = s->request;
    run_outlines runs = {0};
    if (!store_outline_runs(&runs, a, r->store, s->d.err)) {
        return false;
    }
    text_list names = {0};
    EACH(outline, &runs) {
        if (!r->alone || text_equal(outline->run.name, r->front->name)) {
            text_list_add_once(a, &names, outline->run.name);
        }
    }
    text_list_sort(&names);
    for (size_t i = 0; i < names.count; i++) {
        LIST_ADD(a, &s->matrices, (timeline){0});
        if (!timeline_read(&s->matrices.items[i], a, r->store, &s->d, &runs, names.items[i],
                           s->front)) {
            return false;
        }
    }
    return true;
}

/* With `room`, only the logs that explain a fault, while they fit. Returns a digest of the logs
 * that the site has of this run. */
static const char *put_logs(site *s, arena *a, const moment *run, long long *room)
{
    SCOPED_ARENA(scratch);
    text_list logs = {0};
    s->d.failed = s->d.failed || !store_outline_logs(&logs, scratch, s->request->store, run->number,
                                                     !room, s->d.err);
    buffer present = {0};
    EACH(log, &logs) {
        logs_add(&s->logs, *log, room);
        buffer_print(scratch, &present, "%d", json_object_get(s->logs.index, *log) != NULL);
    }
    return digest_text(a, buffer_text(&present));
}

static void put_page(site *s, const char *name, const place *at, const run_record *run)
{
    SCOPED_ARENA(a);
    markup page = {.a = a, .parts = s->blank.parts};
    page_of_run(&page, at, run);
    draft_put(&s->d, name, page.text.data);
}

static void put_exports(site *s, const char *folder, const run_record *run)
{
    SCOPED_ARENA(a);
    markup badge = {.a = a, .parts = s->blank.parts};
    markup picture = markup_piece(&badge);
    picture_of_badge(&badge, run);
    picture_of_grid(&picture, run);
    const char *const texts[] = {document_dump(a, report_document(a, run)), badge.text.data,
                                 picture.text.data};
    for (size_t i = 0; i < COUNT_OF(exports); i++) {
        draft_put(&s->d, text_format(a, "%s%s", folder, exports[i]), texts[i]);
    }
}

static void put_front(site *s, const timeline *t, bool latest)
{
    SCOPED_ARENA(a);
    place top = s->inner;
    top.root = "";
    top.home = t->home;
    top.latest = latest;
    top.logs = &s->logs;
    text_list homes = {0};
    const timeline *oldest = t;
    EACH(other, &s->matrices) {
        text_list_add(a, &homes, other->home);
        oldest = latest && other->items->number < oldest->items->number ? other : oldest;
    }
    top.homes = homes;
    top.first_home = oldest->home;
    put_page(s, "index.html", &top, s->request->front);
    if (!latest) {
        put_exports(s, "", s->request->front);
    }
    for (size_t i = 0; latest && i < COUNT_OF(exports); i++) {
        draft_alias(&s->d, exports[i], text_format(a, "%s%s", t->home, exports[i]));
    }
}

/* It stands for all that a run's files depend on. */
static const char *stamp_of(arena *a, const site *s, const moment *run, const char *logs)
{
    return run->stamp ? text_format(a, "%s %d %s", run->stamp, s->inner.several, logs) : NULL;
}

static const run_record *read_whole(site *s, arena *a, const moment *run)
{
    const site_request *r = s->request;
    const run_record *whole =
        s->d.failed ? NULL
        : run->number == s->front
            ? r->front
            : store_read_derived(a, r->store, run->number, (baseline){0}, s->d.err);
    s->d.failed = !whole;
    return whole;
}

static void put_earlier_run(site *s, const timeline *t, const moment *run)
{
    arena *a = arena_new();
    bool front = run->number == s->front;
    run_files own = {run_files_names(a, t, run->number), s->inner, s->blank.parts, NULL};
    if (!draft_keep_stamped(&s->d, &own.names, stamp_of(a, s, run, ""), !front)) {
        own.run = read_whole(s, a, run);
    }
    if (own.run && !front) {
        run_writer_start(&s->writer, a, &own, &s->d);
        return;
    }
    if (own.run) {
        run_files_put(&own, &s->d);
    }
    arena_free(a);
}

/* `logs` is what put_logs gave for it. */
static void put_latest_run(site *s, const timeline *t, const moment *run, const char *logs)
{
    SCOPED_ARENA(a);
    run_files own = {run_files_names(a, t, run->number), s->inner, s->blank.parts, NULL};
    text_list newest = {0};
    text_list_add(a, &newest, text_format(a, "%sindex.html", t->home));
    for (size_t i = 0; i < COUNT_OF(exports); i++) {
        text_list_add(a, &newest, text_format(a, "%s%s", t->home, exports[i]));
    }
    bool front = run->number == s->front;
    bool has_own = draft_keep_stamped(&s->d, &own.names, stamp_of(a, s, run, ""), !front);
    bool has_newest = draft_keep_stamped(&s->d, &newest, stamp_of(a, s, run, logs), !front);
    own.run = has_own && has_newest ? NULL : read_whole(s, a, run);
    if (own.run && !has_own) {
        run_files_put(&own, &s->d);
    }
    if (own.run && !has_newest) {
        place at = s->inner;
        at.latest = true;
        at.logs = &s->logs;
        put_page(s, newest.items[0], &at, own.run);
        put_exports(s, t->home, own.run);
    }
}

static void put_matrix(site *s, const timeline *t)
{
    SCOPED_ARENA(a);
    long long room = EARLIER_LOG_BYTES;
    for (size_t i = t->count; i-- > 0;) {
        const moment *run = &t->items[i];
        bool latest = run == timeline_latest(t);
        bool front = run->number == s->front;
        const char *logs =
            run->has_page ? put_logs(s, a, run, latest || front || i + 1 == t->count ? NULL : &room)
                          : NULL;
        if (latest) {
            put_latest_run(s, t, run, logs);
        } else if (run->has_page) {
            put_earlier_run(s, t, run);
        }
        if (front) {
            put_front(s, t, latest);
        }
    }
    run_writer_finish(&s->writer, &s->d);
    for (const release *tag = t->tags.items; tag < t->tags.items + t->tags.count; tag++) {
        draft_alias(&s->d, text_format(a, "%s%s", t->home, timeline_tag_page(a, tag)),
                    text_format(a, "%srun-%ld.html", t->home, tag->run->number));
    }
    markup page = {.a = a, .parts = s->blank.parts};
    page_of_history(&page, &s->inner, t);
    draft_put(&s->d, text_format(a, "%shistory.html", t->home), page.text.data);
    timeline_write(t, &s->d);
    wheels_write(&s->d, s->request->store, s->request->state, t, s->front);
}

static void put_index(site *s)
{
    markup page = markup_piece(&s->blank);
    page_of_projects(&page, &(place){.root = "", .assets = s->inner.assets, .several = true},
                     s->matrices.items, s->matrices.count);
    draft_put(&s->d, "projects.html", page.text.data);
}

bool site_write(const site_request *request, error *err)
{
    SCOPED_ARENA(a);
    site s = {.request = request, .front = request->front->number, .blank = markup_open(a)};
    if (request->front->purpose == RUN_BISECT) {
        return error_set(err, STATUS_USAGE,
                         "run %ld is a step of a bisect, and has no page; `cusweep results --run "
                         "%ld` shows it",
                         s.front, s.front);
    }
    if (!draft_open(&s.d, a, request->folder, err) || !read_matrices(&s, a)) {
        return false;
    }
    const char *style = put_asset(&s, a, "cusweep/site.css", "web/style/");
    const char *script = put_asset(&s, a, "cusweep/site.js", "web/script/");
    s.inner = (place){.root = "../../",
                      .home = "",
                      .assets = text_format(a, "%.6s%.6s", style, script),
                      .several = s.matrices.count > 1};
    s.logs = logs_open(a, &s.d, request->state);
    for (size_t i = 0; i < s.matrices.count; i++) {
        put_matrix(&s, &s.matrices.items[i]);
    }
    if (s.inner.several) {
        put_index(&s);
    }
    logs_close(&s.logs);
    return draft_publish(&s.d);
}

const char *site_page_of(arena *a, const run_record *run)
{
    return run->branch ? text_format(a, "%srun-%ld.html", timeline_home(a, run->name), run->number)
                       : "index.html";
}

bool site_renew(store *s, const run_record *fresh, const char *state, error *err)
{
    SCOPED_ARENA(a);
    const run_record *front = fresh;
    if (!fresh || fresh->branch) {
        long run = store_front_run(s, NULL, err);
        front = run ? store_read_derived(a, s, run, (baseline){0}, err) : NULL;
    }
    return front &&
           site_write(&(site_request){s, state, path_join(a, state, "site"), front, false}, err);
}
