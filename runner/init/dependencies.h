/* The packages that a project needs. */
#ifndef CUSWEEP_INIT_DEPENDENCIES_H
#define CUSWEEP_INIT_DEPENDENCIES_H

#include "init/guesses.h"
#include "init/survey.h"
#include "init/trial.h"

/* Commas join `packages`. torch becomes an axis. */
draft draft_with_packages(arena *a, draft d, const char *packages, const char *reason);

/* Those of pyproject.toml's build-system. */
draft draft_with_requirements(const survey *s, draft d);

/* A CMake that knows the standard of the CUDA sources, where packages can be installed. */
draft draft_with_cmake_for_standard(const survey *s, draft d);

/* NVIDIA's libraries that the project's files name. */
draft draft_with_named_libraries(const survey *s, draft d);

/* For a trial that missed something: the packages that may have it, then doing without. */
void offer_for_lack(const survey *s, drafts *out, const draft *d, const trial *t);

/* For a lack that no package mends: those known to have what the build would miss next. */
draft draft_with_further(const survey *s, draft d, const trial *t);

/* What it would miss next, by the project's names, where their packages are `absent`. */
text_list further_absent(arena *a, const trial *t, const text_list *absent);

/* Whether the package is there since the project lists it for its build. */
bool draft_requires(const draft *d, const char *package);

/* For a trial that may have failed over too new a version of one of them. */
void offer_older_packages(const survey *s, drafts *out, const draft *d, const trial *t);

/* What CMake looks for, and otherwise downloads as it builds, which build.fetch cannot do for it.
 */
draft draft_with_downloaded_packages(const survey *s, draft d);

/* Those that a setup.py would have pip download as it runs. */
draft draft_with_setup_requirements(const survey *s, draft d);

/* Where the installer has `said` that it does not know some of the project's requirements. */
void offer_from_pip(arena *a, drafts *out, const draft *d, const char *said);

/* For a trial that has built no CUDA code: those that its configure step went on without. */
void offer_optional_packages(const survey *s, drafts *out, const draft *d, const trial *t);

#endif
