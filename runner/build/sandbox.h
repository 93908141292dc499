/* bubblewrap: the same paths in every build, the cell's toolkit on /usr/local/cuda, a machine that
 * cannot be written to and of which build/view.h hides much, and no network. */
#ifndef CUSWEEP_BUILD_SANDBOX_H
#define CUSWEEP_BUILD_SANDBOX_H

#include "build/workspace.h"

#define SANDBOX_ROOT "/cusweep"
#define SANDBOX_FIXED_TOOLKIT "/usr/local/cuda"
/* Where the machine's own /usr/local/cuda is seen, in case it is the cell's toolkit. */
#define SANDBOX_MOVED_TOOLKIT "/usr/local/.cuda"

/* The path of a bubblewrap that works here, after trying it. Else NULL, and `err` says why; it
 * has a system code when the trial itself could not be run, so that nothing is known. */
const char *sandbox_find(arena *a, error *err);

/* How to get one. Each line starts with a line break and an indent. */
extern const char sandbox_remedies[];

/* As sandbox_find, for a command that stops without one: `err` also says what to do. */
const char *sandbox_require(arena *a, error *err);

/* Where a build sees a file of the machine. */
const char *sandbox_path(arena *a, const char *path);

/* The words to put before a command, so that it runs in the project's folder. */
text_list sandbox_command(const workspace *w);

#endif
