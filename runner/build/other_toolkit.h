/* Finds a CUDA toolkit that a call of gcc would take before the cell's, by its command line and
 * this process's variables. Each function returns the folder, or NULL. */
#ifndef CUSWEEP_BUILD_OTHER_TOOLKIT_H
#define CUSWEEP_BUILD_OTHER_TOOLKIT_H

#include "build/gcc_line.h"
#include "toolchain/toolchain.h"

const char *other_toolkit_headers(arena *a, const toolchain *cuda, const gcc_line *line);
const char *other_toolkit_runtime(arena *a, const toolchain *cuda, const gcc_line *line);

#endif
