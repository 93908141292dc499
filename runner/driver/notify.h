/* What follows a sweep: what is new is found, traced to its commit, and told. */
#ifndef CUSWEEP_DRIVER_NOTIFY_H
#define CUSWEEP_DRIVER_NOTIFY_H

#include "driver/options.h"
#include "schedule/sweep.h"

/* The matrix file's `notify` command. */

/* Notes which tags lead to commits that have runs. */
bool news_note_tags(store *s, const char *name, const source *pinned, error *err);

/* Brings the matrix's history up to date with a finished run and, with --bisect, finds the first
 * bad commit of each new finding. */
bool news_trace(const sweep *s, const run_options *asked, error *err);

/* Runs `notify`. One that fails is a warning, and the next run tells the same again. `results` is
 * from store_read_derived, in `a`; its changes become those that were told. */
bool news_tell(const sweep *s, const run_options *asked, run_record *results, arena *a,
               const char *site, error *err);

#endif
