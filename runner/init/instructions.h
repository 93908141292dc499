/* What the project's instructions have a user set before a build. */
#ifndef CUSWEEP_INIT_INSTRUCTIONS_H
#define CUSWEEP_INIT_INSTRUCTIONS_H

#include "init/guesses.h"
#include "init/survey.h"

/* The first value that they show for each variable which the build files use and leave open. */
guesses instructions_for_open_settings(const survey *s);

/* The project's own scripts that they run, or take variables from, before the first build command.
 */
guesses instructions_for_steps(const survey *s);

/* Each copy that they make under the name of a `missed` file. Accepts NULL. */
guesses instructions_for_copy(const survey *s, const char *missed);

#endif
