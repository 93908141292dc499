/* The command for a project that no recipe fits. */
#ifndef CUSWEEP_INIT_COMMAND_H
#define CUSWEEP_INIT_COMMAND_H

#include "init/guesses.h"
#include "init/survey.h"

draft draft_with_command(const survey *s, draft d);

/* Where a command that was made up has built no kernel: one for the sources that have some. */
void offer_other_command(const survey *s, drafts *out, const draft *d);

/* Where one that was made up has failed: the README's call of nvcc, if its sources are there. */
void offer_documented_command(const survey *s, drafts *out, const draft *d);

/* For loose sources whose device code calls that of others. */
void offer_relocatable_command(const survey *s, drafts *out, const draft *d, const char *said);

#endif
