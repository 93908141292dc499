/* A sweep's progress on standard error: a line for each verdict and, on a terminal, a status line
 * below them. */
#ifndef CUSWEEP_DRIVER_PROGRESS_H
#define CUSWEEP_DRIVER_PROGRESS_H

#include <string.h>

#include "schedule/sweep.h"

/* `total` cells are to be decided. */
const sweep_watcher *progress_begin(arena *a, const grid *g, size_t total, size_t slots);

/* A line of its own, above the status line. */
void progress_say(const char *line);

/* Takes the status line away. */
void progress_end(const sweep_watcher *watcher);

/* A toolchain that takes longer than this is being installed, which is worth a line. */
#define SLOW_TOOLCHAIN_S 2.0

/* What a task provides, in words. */
const char *progress_tool_name(arena *a, const task *work);

#endif
