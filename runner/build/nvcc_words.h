/* How nvcc cuts a text into words. Each place has rules of its own, and none has a shell's: a
 * single quote is an ordinary character everywhere. The words are those that mean the same on its
 * command line. The rules were measured with --dryrun. */
#ifndef CUSWEEP_BUILD_NVCC_WORDS_H
#define CUSWEEP_BUILD_NVCC_WORDS_H

#include "base/text.h"

/* An options file. A backslash protects the next character, and double quotes are dropped. */
text_list nvcc_words_of_file(arena *a, const char *text);

/* NVCC_APPEND_FLAGS or NVCC_PREPEND_FLAGS. Double quotes join, and stay in the word. */
text_list nvcc_words_of_variable(arena *a, const char *text);

/* The names in a value of --options-file, between commas that are not in double quotes. */
text_list nvcc_words_of_list(arena *a, const char *text);

#endif
