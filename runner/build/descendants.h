/* All the processes below this one, whatever session or namespace they moved to. */
#ifndef CUSWEEP_BUILD_DESCENDANTS_H
#define CUSWEEP_BUILD_DESCENDANTS_H

#include <stdbool.h>

/* The sum of their resident memory. */
long descendants_memory_kb(void);

/* No less than what they, those that have ended, and this process have written, in blocks of this
 * size. Pipes count too. */
long descendants_written_kb(long block_kb);

/* Whether one of them has this file open. */
bool descendants_hold(const char *path);

/* Kills and reaps them until none is left. This process must be a subreaper. */
void descendants_end(void);

#endif
