/* In a trial of `init`'s that is out of time, sources are only preprocessed. That shows the headers
 * which they lack, and leaves empty objects. */
#ifndef CUSWEEP_SHIM_SKIM_H
#define CUSWEEP_SHIM_SKIM_H

#include "shim/command_line.h"
#include "shim/shim.h"

/* With it, a link of such objects fails only for a library that is not there. */
#define SKIM_LINK_FLAG "-Wl,--unresolved-symbols=ignore-all"

/* Whether the workspace has this marker, and `path` is the project's and no configure test. */
bool skim_applies(const shim *s, const char *marker, const char *path);

/* For a call that compiles one source. */
int skim_gcc(shim *s, const char *driver, const gcc_line *line, const text_list *words);

/* For a call with CUDA sources, whether it links them or not. */
int skim_nvcc(shim *s, const nvcc_line *line, const char *host);

#endif
