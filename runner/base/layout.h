/* The names of what cusweep writes into a state folder. The user may keep files of their own
 * anywhere in it, so nothing else is ever removed. */
#ifndef CUSWEEP_BASE_LAYOUT_H
#define CUSWEEP_BASE_LAYOUT_H

#include <stdbool.h>

#include "base/arena.h"

/* Parts of patterns for layout_matches. */
#define LAYOUT_NUMBER "+([0-9])"
#define LAYOUT_HEX_4 "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]"
#define LAYOUT_SLURM_ARRAY LAYOUT_HEX_4 LAYOUT_HEX_4 LAYOUT_HEX_4

/* As the shell's extended patterns do, where a star matches no slash. */
bool layout_matches(const char *path, const char *pattern);

/* A folder for the time of a run, below STATE/work. */
const char *layout_work(arena *a, const char *state, const char *name);

/* Removes all such folders. */
void layout_clear_work(const char *state);

/* Whether cusweep could have given a log this name, which has no ending. */
bool layout_is_log(const char *name);

/* Whether a path from the state folder is cusweep's: a run's folder of logs or artifacts or a file
 * in it, or else a whole cache, mirror or work folder. */
bool layout_is_ours(const char *path);

#endif
