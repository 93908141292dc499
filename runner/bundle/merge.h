/* Takes a batch of bundles into the store. */
#ifndef CUSWEEP_BUNDLE_MERGE_H
#define CUSWEEP_BUNDLE_MERGE_H

#include "bundle/batch.h"
#include "store/store.h"

typedef struct {
    store *store;
    const char *state; /* it must be claimed */
    bool allow_new;    /* parts that do not fit the incomplete run begin another */
} merge_target;

typedef struct {
    long run;
    size_t changed;    /* cells */
    text_list missing; /* as batch_missing has them, of the run */
} merge_result;

/* All of it is stored or none. A bundle of a run of this state brings back its GPU checks. */
bool merge_batch(merge_result *out, arena *a, const merge_target *to, const batch *b, error *err);

typedef struct {
    arena *a;
    store *store; /* in a transaction */
    const char *state;
    long run;
    size_t changed;    /* cells */
    text_list written; /* logs */
} importer;

/* Removes the logs again, after the transaction has failed. */
void take_back(const importer *t);

#endif
