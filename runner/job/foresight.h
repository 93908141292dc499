/* CMake stops at the first package that it misses. To learn of each by a trial of its own would
 * take as many installs and configure steps. */
#ifndef CUSWEEP_JOB_FORESIGHT_H
#define CUSWEEP_JOB_FORESIGHT_H

#include "job/step.h"
#include "recipe/recipe.h"

/* After a trial's configure step has failed for a lack: adds what it would miss
 * next to its remedies. The trial's result stays. */
void foresight_note(builder *b, const recipe_steps *steps);

#endif
