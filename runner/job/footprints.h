/* For the tracer: the paths that each piece of compiler work uses, as shim/footprint.h has it. */
#ifndef CUSWEEP_JOB_FOOTPRINTS_H
#define CUSWEEP_JOB_FOOTPRINTS_H

#include <sys/types.h>

#include "sandbox/workspace.h"

typedef struct footprints footprints;

footprints *footprints_new(const workspace *w);

/* A process is about to use an absolute path, as the letter says. */
void footprints_note(footprints *all, pid_t process, char use, const char *path);

#endif
