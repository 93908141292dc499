/* The options on which the part of a CMake project depends that has stopped a trial. */
#ifndef CUSWEEP_INIT_GUARDS_H
#define CUSWEEP_INIT_GUARDS_H

#include "init/guesses.h"
#include "init/survey.h"
#include "init/trial.h"

/* Each with the value that leaves that part out, the nearest first. None that names CUDA. */
guesses guards_of_failure(const survey *s, const trial *t);

#endif
