/* Lines for a build that goes on to run its programs, which see no GPU there. */
#ifndef CUSWEEP_INIT_RUNNING_H
#define CUSWEEP_INIT_RUNNING_H

#include "init/guesses.h"
#include "init/survey.h"

/* Has CMake leave the listing of tests to CTest. */
guesses running_without_listing(const survey *s, const char *complaint);

/* Has make go on when a program that it has built fails, or else leave out each such run. That
 * comes second, since one of them may write sources. */
guesses running_in_vain(const survey *s, const char *complaint);

#endif
