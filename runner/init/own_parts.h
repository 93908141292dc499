/* A library in the checkout that its user is meant to build before the project. */
#ifndef CUSWEEP_INIT_OWN_PARTS_H
#define CUSWEEP_INIT_OWN_PARTS_H

#include "init/guesses.h"
#include "init/survey.h"

/* Offers each way to build the one that `complaint` misses. */
void offer_own_part(const survey *s, drafts *out, const draft *d, const char *complaint);

#endif
