/* Guesses at how a Makefile wants to be called. There are none for another recipe. */
#ifndef CUSWEEP_INIT_MAKEFILE_H
#define CUSWEEP_INIT_MAKEFILE_H

#include "init/guesses.h"
#include "init/survey.h"

/* The goals that build CUDA code, where the first goal does not. */
guesses makefile_goals(const survey *s);

/* Only those that the project's instructions name. */
guesses makefile_documented_goals(const survey *s);

/* One that is named for CUDA, and that the first goal does not list. */
guesses makefile_separate_cuda_goal(const survey *s);

/* Together, these build what the first goal does, and neither run nor install it. */
guesses makefile_goal_without_running(const survey *s);

/* For a product, or a script of its name, that is committed. */
guesses makefile_remaking(const survey *s);

/* Has bash run the rules, where `complaint` is that of another shell. */
guesses makefile_for_shell(const survey *s, const char *complaint);

/* Removes committed objects and lists of headers, where `complaint` may be about one. */
guesses makefile_for_leftovers(const survey *s, const char *complaint);

/* Each machine's settings, for the included file that `complaint` misses. */
guesses makefile_for_include(const survey *s, const char *complaint);

/* Another vendor's, which a trial that is cut short would not notice. */
guesses makefile_compilers(const survey *s);

/* For one that works its compiler out as it runs. */
guesses makefile_overriding_compilers(const survey *s, const char *complaint);

/* Where a plain `make` would pass with next to nothing built. */
guesses makefile_whole_goal(const survey *s);

/* For a Makefile that sends nvcc's temporary files to a folder which a build does not have. */
guesses makefile_for_temporary_files(const survey *s, const char *complaint);

#endif
