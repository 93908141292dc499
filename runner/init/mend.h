/* From what went wrong in a trial to the drafts that may do better. Nothing is run. */
#ifndef CUSWEEP_INIT_MEND_H
#define CUSWEEP_INIT_MEND_H

#include "init/guesses.h"
#include "init/survey.h"
#include "init/trial.h"

/* By which a script's complaint is about its targets, as survey_match takes them. */
#define WORDS_FOR_TARGETS "arch|capabilit|gencode|\\bsm_|compute_"

/* Adds what reading alone makes sure of. */
draft mend_by_reading(const survey *s, draft d);

/* Adds what reading suggests for the part of the build that no trial has reached: all of it, where
 * `tried` is false. */
draft mend_unseen(const survey *s, draft d, bool tried);

/* The best first. `numbers` are those of the file's targets. */
drafts mend_candidates(const survey *s, const draft *d, const trial *t, const text_list *numbers);

draft_line mend_forcing(const char *reason);

/* Whether the trial went wrong over its target. */
bool mend_is_about_target(const trial *t);

#endif
