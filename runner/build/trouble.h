/* Keeps the machine's troubles from passing for the project's. A build may hide a compiler's exit
 * code and output, so the shim tells the build's process directly, through a named pipe in the
 * workspace. That needs no room on the disk. */
#ifndef CUSWEEP_BUILD_TROUBLE_H
#define CUSWEEP_BUILD_TROUBLE_H

#include "model/result.h"

typedef struct trouble trouble;

/* Listens until the arena is freed, whatever a build does to the pipe's name. NULL on failure. */
trouble *trouble_listen(arena *a, const char *workspace, error *err);

/* For the shim: it could not do its work, so nothing that this build shows can be trusted. */
void trouble_tell(const char *workspace, const error *err);

/* Makes the result `error` when trouble was told of. Accepts NULL. */
void trouble_judge(result *r, arena *a, const trouble *t);

#endif
