/* Lines for a build whose `complaint` misses a file that the checkout has. */
#ifndef CUSWEEP_INIT_OWN_FILES_H
#define CUSWEEP_INIT_OWN_FILES_H

#include "init/guesses.h"
#include "init/survey.h"

/* Each folder that would supply a header. */
guesses own_files_by_search_path(const survey *s, const char *complaint);

/* A link to the file, under the name by which it is missed. */
guesses own_files_by_other_capitals(const survey *s, const char *complaint);

/* Where the path starts with an empty variable: the folder that has the rest. */
guesses own_files_by_variable(const survey *s, const char *complaint);

#endif
