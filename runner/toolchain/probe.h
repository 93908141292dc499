/* An empty kernel shows what a toolchain refuses. No table of versions is kept for this. */
#ifndef CUSWEEP_TOOLCHAIN_PROBE_H
#define CUSWEEP_TOOLCHAIN_PROBE_H

#include "model/result.h"

/* What does not work with these tools. What they print goes to standard error. Answers are
 * remembered by fingerprint, other failures are not. Without a `scratch_folder` nothing is built,
 * and only remembered answers are given. */
refusal_list probe_toolchain(arena *a, const toolset *tools, const text_list *targets,
                             const char *scratch_folder);

#endif
