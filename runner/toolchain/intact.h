/* Whether toolchains are still what they were when a sweep found them. What a toolchain did while
 * it was damaged, replaced or being installed again says nothing about a project. */
#ifndef CUSWEEP_TOOLCHAIN_INTACT_H
#define CUSWEEP_TOOLCHAIN_INTACT_H

#include "model/toolchain.h"

/* What has become of the first one that is not, or NULL. An image cannot change. */
const char *intact_check(arena *a, const toolset *tools);

#endif
