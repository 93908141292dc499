/* The build step of one of `init`'s trials, which is to show soon what a matrix file can mend. */
#ifndef CUSWEEP_JOB_PREVIEW_H
#define CUSWEEP_JOB_PREVIEW_H

#include "job/step.h"
#include "recipe/recipe.h"

/* As step_run. Where it is cut short, its result is in `b->failure`, and may be a pass. */
bool preview_build(builder *b, const recipe_steps *steps);

/* Fills in `b->out.trial`. */
void preview_note(builder *b);

#endif
