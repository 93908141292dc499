/* Lines that tell a build where things lie: the toolkit and the packages. */
#ifndef CUSWEEP_INIT_FOLDERS_H
#define CUSWEEP_INIT_FOLDERS_H

#include "init/guesses.h"
#include "init/survey.h"

/* The folders of the toolkit that a Makefile uses and leaves to the user to name. */
guesses folders_of_toolkit(const survey *s);

/* Where `complaint` misses a part of the toolkit: its folders, as search paths. */
guesses folders_to_search_for_toolkit(arena *a, const char *complaint);

/* The variable that `complaint` asks to have set to the toolkit's folder. */
guesses folders_asked_for_toolkit(arena *a, const char *complaint);

/* The variables by which the project asks where the first of these `packages` is. */
guesses folders_of_package(const survey *s, const char *packages);

/* Shows gcc the headers of the build's Python, where `complaint` misses them. */
guesses folders_of_python(arena *a, const char *complaint);

#endif
