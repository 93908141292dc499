/* Tells what this machine lacks from what the project has lost. */
#ifndef CUSWEEP_JOB_LACK_H
#define CUSWEEP_JOB_LACK_H

#include "sandbox/workspace.h"

/* Makes the result of a failed step `error`, with the line to add, where it missed something that
 * the project does not ship. `missed` is the `lacks` of its diagnosis, or NULL. */
remedies lack_excuse(result *r, const workspace *w, const char *missed);

/* A missing file of the toolkit's in the form of `missed`, if a package is known to have it; or
 * NULL. */
const char *lack_of_part(arena *a, const char *part);

/* For a build that made no device code: names the packages that it looked for in vain, where its
 * CUDA code may depend on them. */
remedies lack_behind_host_build(result *r, const workspace *w);

/* Whether `missed` is a header that the checkout never had, and no known package has. */
bool lack_is_strange_header(const workspace *w, const char *missed);

/* Makes the result of a failed step `error` where a library of `build.packages` itself lacks a
 * symbol, or CMake is too old. */
text_list lack_excuse_package(result *r, const workspace *w);

#endif
