/* Failures over a submodule that the checkout does not have. */
#ifndef CUSWEEP_JOB_SUBMODULES_H
#define CUSWEEP_JOB_SUBMODULES_H

#include "sandbox/workspace.h"

/* The submodules that a fresh checkout has left empty. */
text_list submodules_left_empty(const workspace *w);

/* Makes the result of a failed step `error` where it missed a file of one of those. */
void submodules_excuse(result *r, const workspace *w, const text_list *empty, const char *missed);

#endif
