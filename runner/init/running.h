/* Lines for a build that goes on to run its programs, which see no GPU there. */
#ifndef CUSWEEP_INIT_RUNNING_H
#define CUSWEEP_INIT_RUNNING_H

#include "init/guesses.h"
#include "init/survey.h"

/* Has CMake leave the listing of tests to CTest. */
guesses running_without_listing(const survey *s, const char *complaint);

/* Has make leave out each run of a program that it has built or, since one may write sources, go
 * on when it fails. */
guesses running_in_vain(const survey *s, const char *complaint);

#endif
