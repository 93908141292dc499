/* Lines for a project that expects a package where, or as, a distribution installs it. */
#ifndef CUSWEEP_INIT_LAYOUT_H
#define CUSWEEP_INIT_LAYOUT_H

#include "init/guesses.h"
#include "init/survey.h"

/* What shows it conda-forge's package, which is installed and which `complaint` still misses. */
guesses layout_for_package(const survey *s, const char *complaint);

/* Where `complaint` misses a library of the driver's by its path. */
guesses layout_for_driver(const survey *s, const char *complaint);

/* For a project that expects to be built in a conda environment. */
guesses layout_for_conda(const survey *s, const char *complaint);

#endif
