/* What `build.fetch` left. It is kept once for a source, and put into each build's folder. */
#ifndef CUSWEEP_JOB_FETCHED_H
#define CUSWEEP_JOB_FETCHED_H

#include "sandbox/workspace.h"

/* The file that holds the digest of what was fetched for this order. Verdicts depend on it, and it
 * outlasts the content, which `gc` may take for a cache. */
const char *fetched_record(arena *a, const build_order *order);

bool fetched_is_kept(const build_order *order);

/* Waits until no other build is fetching, and keeps them waiting while the arena lasts. */
bool fetched_take_turn(arena *a, const build_order *order, error *err);

/* The order under which the script runs: with the network, and with nothing that is a cell's. */
build_order fetched_order(arena *a, const build_order *order);

/* Takes the compilers out of a workspace that was filled. */
bool fetched_disarm(const workspace *w, error *err);

/* Keeps what is not as in `before`, which is from artifacts_survey. */
bool fetched_keep(const build_order *order, const workspace *w, const json_t *before, error *err);

bool fetched_restore(const workspace *w, error *err);

/* Offline, CMake passes over a download that is not there without a word, and the project then
 * seems to be at fault. In the `build_step`, that is believed only of a file that it misses. */
void fetched_excuse_missing(result *r, const workspace *w, bool build_step);

/* So that the other builds of a run do not try again. The recalled one is `pending` without any. */
void fetched_note_failure(const build_order *order, const result *why);
result fetched_recall_failure(arena *a, const build_order *order);

#endif
