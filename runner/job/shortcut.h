/* Takes a trial of `init`'s to a CUDA source, past the host code that a project builds first. */
#ifndef CUSWEEP_JOB_SHORTCUT_H
#define CUSWEEP_JOB_SHORTCUT_H

#include "sandbox/workspace.h"

/* The command that compiles one CUDA source of a tree that CMake has configured; or no words. */
text_list shortcut_command(const workspace *w, const char *tree);

#endif
