#include "site/run_files.h"

#include "base/document.h"
#include "site/data.h"

enum {
    CELLS_WORTH_A_THREAD = 1000
};

text_list run_files_names(arena *a, const timeline *t, long run)
{
    text_list names = {0};
    text_list_add_all(a, &names, text_format(a, "%srun-%ld.html", t->home, run),
                      text_format(a, "%srun-%ld.js", t->home, run), NULL);
    return names;
}

void run_files_put(const run_files *files, draft *d)
{
    SCOPED_ARENA(a);
    markup page = {.a = a, .parts = files->parts};
    page_of_run(&page, &files->at, files->run);
    draft_put(d, files->names.items[0], page.text.data);
    draft_put_script(d, files->names.items[1], document_dump(a, data_details(a, files->run)));
}

static void *write_and_free(void *writer)
{
    run_writer *w = writer;
    run_files_put(&w->files, &w->d);
    arena_free(w->a);
    return NULL;
}

void run_writer_start(run_writer *w, arena *a, const run_files *files, draft *d)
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

void run_writer_finish(run_writer *w, draft *d)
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
