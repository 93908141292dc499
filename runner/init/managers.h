/* Lines by which a build does without vcpkg, Conan or Hunter. These download and compile their
 * packages with compilers of their own choice; conda-forge's take their place. */
#ifndef CUSWEEP_INIT_MANAGERS_H
#define CUSWEEP_INIT_MANAGERS_H

#include "init/guesses.h"
#include "init/survey.h"
#include "model/result.h"

/* For a trial that may have stopped at one of them. */
guesses managers_left_out(const survey *s, const result *r);

#endif
