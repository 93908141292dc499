/* The shared folder of installed toolchains, $CUSWEEP_TOOLCHAINS. */
#ifndef CUSWEEP_TOOLCHAIN_SHELF_H
#define CUSWEEP_TOOLCHAIN_SHELF_H

#include "toolchain/conda.h"

const char *shelf_folder(arena *a);

/* The names of the complete entries, such as gcc-13 and cuda-12.9. */
text_list shelf_names(arena *a);

/* The entry's folder, or NULL unless its installation was completed. */
const char *shelf_find(arena *a, const char *name);

/* What tells one installation of an entry's folder from the next. */
const char *shelf_edition(arena *a, const char *folder);

/* Installs the entry unless it is complete and undamaged, and returns its folder; NULL on failure.
 */
const char *shelf_install(arena *a, const char *name, const conda_order *order, error *err);

/* Keeps entries from being removed until the arena is freed. */
void shelf_hold(arena *a);

/* Refuses while a sweep holds the shelf. */
bool shelf_remove(const char *name, error *err);

/* Notes that save asking a tool twice. Losing one costs only time, so failures are ignored, and
 * so is a note that is not as it was written. */
const char *shelf_recall(arena *a, const char *key);
void shelf_remember(const char *key, const char *text);

#endif
