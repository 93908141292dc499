/* The names that make the same work look different from call to call: nvcc puts its process id into
 * those of its files, and CUB and Thrust put the targets into those of their namespaces. A name is
 * only ever replaced by one of its own length, so this serves objects as it serves texts. */
#ifndef CUSWEEP_SHIM_SPELLING_H
#define CUSWEEP_SHIM_SPELLING_H

#include "shim/memo.h"

#define NVCC_TEMPORARY "tmpxft_"

/* The parts that differ. Each may be NULL. */
typedef struct {
    const char *process, *targets;
} call_spelling;

/* These take the part from the first such name, unless it is known. */
void spelling_learn_process(call_spelling *own, arena *a, const char *text);
void spelling_learn_targets(call_spelling *own, arena *a, memo_part text);

/* Blanks those parts out, and fills them in again. */
void spelling_blank(const call_spelling *own, memo_part data);
void spelling_fill(const call_spelling *own, memo_part data);

#endif
