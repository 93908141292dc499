/* The settings through which a project takes its targets. These are guesses, the best first. */
#ifndef CUSWEEP_INIT_TARGETS_H
#define CUSWEEP_INIT_TARGETS_H

#include "init/guesses.h"
#include "init/survey.h"

/* What hands it the cell's target. */
guesses targets_settings(const survey *s);

/* Those of them whose spelling the build files show. */
guesses targets_shown_settings(const survey *s);

/* The one that `complaint` asks for by its name. */
guesses targets_asked_for(const survey *s, const char *complaint);

/* Where there is an option for each GPU: a script that writes the cell's into `file`; or NULL. */
const char *targets_option_for_each_gpu(const survey *s, const char *file);

#endif
