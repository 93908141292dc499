/* Whose history a run belongs to. A matrix file without a `name` goes by its file's name, which the
 * file of another project may have too. */
#ifndef CUSWEEP_STORE_PROJECT_H
#define CUSWEEP_STORE_PROJECT_H

#include "store/store.h"

/* Gives an unnamed matrix the name that its project has in this state: that of its earlier runs,
 * else its file's, else one that tells it from the project that has that. */
bool store_name_matrix(matrix *m, arena *a, store *s, error *err);

/* The same for the run that a bundle's header describes. NULL on failure. */
const char *store_name_bundle(arena *a, store *s, const run_record *header, error *err);

project_identity store_describe_project(arena *a, const store *s, const matrix *m);

/* Runs of formats before 6 do not say whose they are, or which ref was their file's. This corrects
 * what a sweep of the matrix, at `url`, shows to be wrong. It must be called in a transaction. */
bool store_claim_old_runs(store *s, const matrix *m, const char *url, error *err);

#endif
