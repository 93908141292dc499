/* The package that a build script misses, where it says so in words of its own that no rule knows.
 * Each function returns its name, or NULL. */
#ifndef CUSWEEP_JOB_COMPLAINT_H
#define CUSWEEP_JOB_COMPLAINT_H

#include "base/text.h"

const char *complaint_subject(arena *a, const char *complaint);

/* The variable in which it wants to be told where that is, or NULL. */
const char *complaint_variable(arena *a, const char *complaint);

/* A configure step may go on without a package, and fail a few lines later. Accepts NULL. */
const char *complaint_last_sought(arena *a, const char *log_end);

/* A known package that a configure step went on without, and that the compiler's or the linker's
 * complaint names; or NULL. */
const char *complaint_done_without(arena *a, const char *complaint, const char *log_path);

/* The known packages that a build went on without, and that its CUDA code may need: NVIDIA's, and
 * any that it missed just before it said that it turns CUDA off. */
text_list complaint_instead_of_cuda(arena *a, const char *log_path);

/* Every known package that a configure step went on without. */
text_list complaint_all_missed(arena *a, const char *log_path);

#endif
