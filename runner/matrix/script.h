/* What a shell script's comments hide. Private to matrix/. */
#ifndef CUSWEEP_MATRIX_SCRIPT_H
#define CUSWEEP_MATRIX_SCRIPT_H

#include "base/arena.h"

/* The script with each comment replaced by spaces. What may not be a comment stays. */
char *script_without_comments(arena *a, const char *script);

#endif
