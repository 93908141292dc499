/* The files that a run has for good: its page, and the details of its cells. */
#ifndef CUSWEEP_SITE_RUN_FILES_H
#define CUSWEEP_SITE_RUN_FILES_H

#include <pthread.h>

#include "site/pages.h"

typedef struct {
    text_list names; /* from run_files_names */
    place at;
    const text_map *parts;
    const run_record *run;
} run_files;

text_list run_files_names(arena *a, const timeline *t, long run);

void run_files_put(const run_files *files, draft *d);

/* Reading a large run takes as long as drawing it, so one is drawn while the next is read. */
typedef struct {
    run_files files;
    arena *a;
    draft d;
    error err;
    pthread_t thread;
    bool running;
} run_writer;

/* Waits for the writer's last run, and begins with this one. Takes the arena, which holds the names
 * and the run; nothing else may use those any more. */
void run_writer_start(run_writer *w, arena *a, const run_files *files, draft *d);

/* Waits for it, and passes a failure on to the draft. */
void run_writer_finish(run_writer *w, draft *d);

#endif
