/* Lines for a build whose `complaint` misses a file that the checkout has. */
#ifndef CUSWEEP_INIT_OWN_FILES_H
#define CUSWEEP_INIT_OWN_FILES_H

#include "init/guesses.h"
#include "init/survey.h"

/* The file that it misses, without leading ./ and ../; NULL for none, or an absolute path. */
const char *own_files_missed(arena *a, const char *complaint);

/* Each folder that would supply a header. */
guesses own_files_by_search_path(const survey *s, const char *complaint);

/* The known package of a header, where the checkout's copy is only a part of something else. */
guesses own_files_by_package(const survey *s, const char *complaint);

/* A link to the file, under the name by which it is missed. */
guesses own_files_by_other_capitals(const survey *s, const char *complaint);

/* A copy of the example that the project has of it. */
guesses own_files_by_example(const survey *s, const char *complaint);

/* Where the path starts with the place of the checkout on another machine. */
guesses own_files_by_authors_folder(const survey *s, const char *complaint);

/* Where the path starts with an empty variable: the folder that has the rest. */
guesses own_files_by_variable(const survey *s, const char *complaint);

/* The same where `complaint` asks for a variable, below which the build files name such a file. */
guesses own_files_by_named_variable(const survey *s, const char *complaint);

#endif
