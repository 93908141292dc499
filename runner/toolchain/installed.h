/* The shared folder of installed toolchains, $CUSWEEP_TOOLCHAINS. */
#ifndef CUSWEEP_TOOLCHAIN_INSTALLED_H
#define CUSWEEP_TOOLCHAIN_INSTALLED_H

#include <sys/stat.h>

#include "base/map.h"
#include "toolchain/conda.h"

const char *installed_folder(arena *a);

/* The names of the complete entries, such as gcc-13 and cuda-12.9; not those that start with a dot.
 */
text_list installed_names(arena *a);

/* The entry's folder, or NULL unless its installation was completed. */
const char *installed_find(arena *a, const char *name);

/* What tells one installation of an entry's folder from the next. */
const char *installed_edition(arena *a, const char *folder);

/* Installs the entry unless it is complete and undamaged, and returns its folder; NULL on failure.
 */
const char *installed_add(arena *a, const char *name, const conda_order *order, error *err);

/* Removes an entry that a newer one replaces. A sweep that still uses it gets `error`. */
void installed_discard(const char *name);

/* Keeps entries from being removed until the arena is freed. */
void installed_hold(arena *a);

/* Refuses while a sweep holds them. */
bool installed_remove(const char *name, error *err);

/* Notes that save asking a tool twice. Losing one costs only time, so failures are ignored, and
 * so is a note that is not as it was written. */
const char *installed_recall(arena *a, const char *key);
void installed_remember(const char *key, const char *text);

/* The first listed file that is missing, has another size or was overwritten, as a phrase; or NULL.
 * Without a whole list, the packages' own records serve, and a new list is made. */
const char *contents_damage(arena *a, const char *prefix);

/* Adds the files whose damage that would notice, for contents_are_as_listed. */
void contents_add_listed(text_map *files, const char *prefix);

/* Whether a path leads to one of them, which has not been written since. */
bool contents_are_as_listed(const text_map *files, const char *path);

#endif
