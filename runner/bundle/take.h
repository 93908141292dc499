/* Copies the cells of one bundle into a run, with their builds and logs. */
#ifndef CUSWEEP_BUNDLE_TAKE_H
#define CUSWEEP_BUNDLE_TAKE_H

#include "bundle/batch.h"
#include "store/store.h"

typedef enum {
    TAKE_ALL,    /* the bundle's cells replace the run's */
    TAKE_BETTER, /* only those that tell more do */
    TAKE_CHECKS  /* the run is the bundle's own: only GPU checks of its very builds count */
} take_mode;

typedef struct {
    arena *a;
    store *store; /* in a transaction */
    const char *state;
    long run;
    size_t changed;    /* cells */
    text_list written; /* logs */
} taker;

bool take_bundle(taker *t, const batch_file *file, take_mode mode, error *err);

/* Removes the logs again, after the transaction has failed. */
void take_back(const taker *t);

#endif
