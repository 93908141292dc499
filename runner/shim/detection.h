/* CMake identifies each compiler by building two fixed programs, in every new build folder. The
 * shim remembers what these calls printed and made. CMake itself runs as ever, and any flag of the
 * project's makes it another call. One whose flags name a file or a library is made each time. */
#ifndef CUSWEEP_SHIM_DETECTION_H
#define CUSWEEP_SHIM_DETECTION_H

#include "shim/shim.h"

/* Whether a call with these inputs is one of them, and there is a cache to keep it in. */
bool detection_applies(const shim *s, const text_list *inputs);

/* Runs the call, or repeats what it did the first time. Failures are not remembered. */
int detection_run(shim *s, const char *program, const text_list *words, const text_list *inputs,
                  const char *output);

#endif
