/* A process between the supervisor and a step. SIGKILL leaves the supervisor no time to end what
 * the step started, so the keeper does; and the supervisor does it for a keeper that is killed. */
#ifndef CUSWEEP_BUILD_KEEPER_H
#define CUSWEEP_BUILD_KEEPER_H

#include "base/process.h"
#include "build/accesses.h"

/* As process_start, but the id is the keeper's. It exits with the command's code, as process_code
 * has it, once no descendant is left. The command inherits no other descriptor than `output`. */
pid_t keeper_start(const process_spec *command, int output);

/* The same, but the keeper also notes in `seen`, unless that is NULL, the paths that they use. */
pid_t keeper_start_watched(const process_spec *command, int output, accesses *seen);

#endif
