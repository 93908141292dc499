/* The toolchains that this machine has now. Nothing is installed. */
#ifndef CUSWEEP_CLI_TOOLS_HERE_H
#define CUSWEEP_CLI_TOOLS_HERE_H

#include "cli/request.h"
#include "plan/plan.h"

/* Answers the plan's tasks that ask for a toolchain. One that is not here is named in `missing`,
 * and stands in under a fingerprint that nothing was ever decided with. */
void tools_here_provide(text_list *missing, arena *a, plan *p);

/* The tools of each selected cell. One that is not here has no fingerprint. */
const toolset *tools_here(arena *a, const matrix *m, const grid *g);

/* These install, print a line for each toolchain, and set `*failed` for one that cannot be had. */
task_answer tools_install(arena *a, const toolchain_request *request, bool *failed);

bool tools_install_for_matrix(const run_options *asked, const char *path, bool *failed, error *err);

#endif
