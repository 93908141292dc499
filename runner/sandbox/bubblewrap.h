/* bubblewrap: the same paths in every build, the cell's toolkit on /usr/local/cuda, a machine that
 * cannot be written to and of which view.h hides much, and no network. */
#ifndef CUSWEEP_SANDBOX_BUBBLEWRAP_H
#define CUSWEEP_SANDBOX_BUBBLEWRAP_H

#include "sandbox/workspace.h"

#define SANDBOX_ROOT "/cusweep"
#define SANDBOX_FIXED_TOOLKIT "/usr/local/cuda"
/* Where the machine's own /usr/local/cuda is seen, in case it is the cell's toolkit. */
#define SANDBOX_MOVED_TOOLKIT "/usr/local/.cuda"

/* Where a build sees a file of the machine. */
const char *sandbox_path(arena *a, const char *path);

/* The words to put before a command, so that it runs in the project's folder. */
text_list sandbox_command(const workspace *w);

/* The program, and its options that every sandbox has. */
void sandbox_add_isolation(arena *a, text_list *words, const char *program);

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
