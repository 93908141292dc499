/* Work that may hang in a library, done in a child process that can be ended at any moment. */
#ifndef CUSWEEP_SOURCE_WATCH_H
#define CUSWEEP_SOURCE_WATCH_H

#include "base/error.h"

typedef struct watch watch;

/* Of all that it changes in memory, only `err` reaches the caller. */
typedef bool watched_work(const void *context, watch *w, error *err);

/* Tells the watcher that the work goes on. */
void watch_beat(watch *w);

/* After `patience_s` seconds without a beat it fails with ETIMEDOUT as the system code, and on
 * SIGINT or SIGTERM with that signal's status. Nothing that the work started is left running. */
bool watch_run(watched_work *work, const void *context, long patience_s, error *err);

#endif
