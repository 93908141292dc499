/* A build may hide what its compilers say. The shim passes it on and listens too, so that a
 * compiler which failed for want of memory, processes or disk does not pass for a broken source. */
#ifndef CUSWEEP_BUILD_OVERHEAR_H
#define CUSWEEP_BUILD_OVERHEAR_H

#include "build/calls.h"

/* Runs a program with this process's variables, input and output. `*said` is the end of its
 * standard error. Returns its code as process_code does, or -1 with errno set. */
int overhear_run(const char **said, arena *a, const text_list *argv);

/* Whether a failed compiler's words blame the machine. If so, `out` is the record of it. */
bool overhear_shortage(call *out, arena *a, const char *said);

#endif
