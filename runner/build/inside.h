/* What cusweep does in a container, or for one; see toolchain/container.h. */
#ifndef CUSWEEP_BUILD_INSIDE_H
#define CUSWEEP_BUILD_INSIDE_H

#include "base/text.h"

/* The arguments are a task's name, and its question. */
int inside_main(const text_list *arguments);

#endif
