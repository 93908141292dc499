/* What the machine lacks for a build that works elsewhere: a part of the toolkit that the probe's
 * empty kernel does without, or the right to run a program. */
#ifndef CUSWEEP_BUILD_LACKING_H
#define CUSWEEP_BUILD_LACKING_H

#include "model/toolchain.h"

/* The file that a whole toolkit has and this one lacks, if `said` is a complaint about it; or NULL.
 */
const char *lacking_part(arena *a, const toolset *tools, const char *said);

/* A program or library on a noexec mount that the log complains of from `first_line` on; or NULL.
 */
const char *lacking_right_to_run(arena *a, const char *log, long first_line);

#endif
