/* A build's steps as lines of shell. */
#ifndef CUSWEEP_REPRO_STEPS_H
#define CUSWEEP_REPRO_STEPS_H

#include "sandbox/workspace.h"

/* Stands in a text for the value of a shell variable. */
#define STEPS_VARIABLE(name) "\001" name "\002"

/* `text` as one word, in which only those variables are expanded. */
const char *steps_quote(arena *a, const char *text);

/* A line that runs these words. */
const char *steps_line(arena *a, const text_list *words);

/* Lines for `sh -e` that prepare, configure, build and load. The recipe may write helpers into the
 * workspace. NULL on failure. */
const char *steps_text(const workspace *w, error *err);

#endif
