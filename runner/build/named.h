/* The paths of the machine that a text names. */
#ifndef CUSWEEP_BUILD_NAMED_H
#define CUSWEEP_BUILD_NAMED_H

#include "matrix/matrix.h"

/* The words of a command line or a message that are absolute paths, also after -I or NAME= and in
 * quotes. They need not exist. Top-level folders are left out, and so are /dev, /proc and /sys. */
text_list named_in(arena *a, const char *text);

/* "/opt/my" is a word of "/opt/my lib/x", and is not meant where that is among `paths` and exists.
 */
bool named_begins_another(arena *a, const text_list *paths, const char *path);

/* The existing files and folders that the `build` and `check` keys name, such as a dependency's
 * headers. With `loosely`, a variable in a path stands for anything; else such a path is left out.
 */
text_list named_paths(arena *a, const matrix_build *build, bool loosely);

#endif
