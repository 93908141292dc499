/* Sweeps one cell of a draft, in a state folder that is thrown away. */
#ifndef CUSWEEP_INIT_TRIAL_H
#define CUSWEEP_INIT_TRIAL_H

#include "driver/options.h"
#include "model/result.h"

typedef struct {
    result result;
    trial_notes notes;
    double build_s; /* without installing */
} trial;

/* `asked->state` is that folder, which the caller has claimed. False where no trial can be made, or
 * a signal has stopped it. */
bool trial_run(trial *out, const run_options *asked, const char *matrix_text, trial_order order,
               error *err);

/* What a trial that passed has shown. */
const char *trial_success(const trial *t);

/* Whether make took its goal to be up to date. */
bool trial_found_nothing_to_do(const trial *t);

/* Whether CMake has looked for nvcc, so that the project's switch for CUDA is on. */
bool trial_came_to_cuda(const trial *t);

/* Whether a toolchain or package could not be installed, so that nothing was built. */
bool trial_lacked_its_tools(const trial *t);

#endif
