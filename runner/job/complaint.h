/* The package that a build script misses, where it says so in words of its own that no rule knows.
 * Each function returns its name, or NULL. */
#ifndef CUSWEEP_JOB_COMPLAINT_H
#define CUSWEEP_JOB_COMPLAINT_H

#include "base/text.h"

const char *complaint_subject(arena *a, const char *complaint);

/* A configure step may go on without a package, and fail a few lines later. Accepts NULL. */
const char *complaint_last_sought(arena *a, const char *log_end);

/* A known package that a configure step went on without, and that the compiler's or the linker's
 * complaint names; or NULL. */
const char *complaint_done_without(arena *a, const char *complaint, const char *log_path);

#endif
