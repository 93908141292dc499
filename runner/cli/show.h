/* What the commands that show a run have in common. */
#ifndef CUSWEEP_CLI_SHOW_H
#define CUSWEEP_CLI_SHOW_H

#include "cli/cli.h"
#include "store/store.h"

/* The run that --run or --name asks for, else the latest. 0 on failure. */
long show_run_asked(const invocation *asked, store *s, error *err);

/* That run of --state. */
run_record *show_read_asked(const invocation *asked, error *err);

/* The cell that an operand names, with nothing derived. Without --run it is of the latest
 * run that decided it. NULL on failure. */
const run_cell *show_cell_asked(const run_record **run, const invocation *asked, size_t operand,
                                error *err);

#endif
