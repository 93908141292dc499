/* Finds the parts of another CUDA toolkit that a call of gcc takes. Each function returns the
 * folder, or NULL. */
#ifndef CUSWEEP_BUILD_OTHER_TOOLKIT_H
#define CUSWEEP_BUILD_OTHER_TOOLKIT_H

#include "build/gcc_line.h"
#include "build/shim.h"

/* `headers` are those that the preprocessor read. */
const char *other_toolkit_headers(const shim *s, const text_list *headers);

/* By the linker's search, for a call of `driver`. */
const char *other_toolkit_runtime(const shim *s, const char *driver, const gcc_line *line);

#endif
