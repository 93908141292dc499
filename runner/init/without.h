/* The settings by which a build does without a part that stops it. */
#ifndef CUSWEEP_INIT_WITHOUT_H
#define CUSWEEP_INIT_WITHOUT_H

#include "init/guesses.h"
#include "init/survey.h"

/* Turns off the back ends for other GPUs, where the complaint is about one. */
guesses settings_against_other_vendors(const survey *s, const char *complaint);

/* Turns off what has CMake run a linter, where the complaint comes from one. */
guesses settings_against_linters(const survey *s, const char *complaint);

/* What turns off the parts that are named like `subject`; without one, tests and their like. */
guesses settings_for_doing_without(const survey *s, const char *subject, const char *reason);

/* The same for the parts that `complaint` names. */
guesses settings_for_doing_without_named(const survey *s, const char *complaint);

/* The one that `complaint` says to turn off, unless it is for a part that uses the GPU. */
guesses settings_that_complaint_offers(const survey *s, const char *complaint);

/* The other values of a setting that has chosen what `complaint` does not find. */
guesses settings_for_other_choice(const survey *s, const char *complaint, const char *reason);

/* What keeps the build from looking for a GPU. */
guesses settings_for_not_seeking_gpu(const survey *s);

/* For a part whose CMake target was not made, since it lacks something optional. */
guesses settings_for_doing_without_target(const survey *s, const char *complaint);

/* Those that have it link the shared library of this package, where it would take the static one.
 */
guesses settings_for_shared_library(const survey *s, const char *package);

/* Those that have it look for an installed package, where it would download one. */
guesses settings_against_downloads(const survey *s);

#endif
