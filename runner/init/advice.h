/* What the project's files add to the advice of a trial that could not be mended. */
#ifndef CUSWEEP_INIT_ADVICE_H
#define CUSWEEP_INIT_ADVICE_H

#include "init/survey.h"
#include "model/result.h"

/* The result's own, where they add nothing. */
const char *advice_from_survey(const survey *s, const result *r);

#endif
