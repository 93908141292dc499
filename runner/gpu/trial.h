/* One cell's check on one GPU. */
#ifndef CUSWEEP_GPU_TRIAL_H
#define CUSWEEP_GPU_TRIAL_H

#include "gpu/stage.h"

typedef struct {
    const char *cell, *target;
    const char *pack, *log; /* below the venue's root */
} trial;

extern const field trial_fields[];

/* Why a run on this GPU would say nothing of the cell; else NULL. */
const char *trial_refusal(arena *a, const trial *t, const venue *here, const device *gpu);

/* Runs it below `folder`, which it empties again. The result's one note says what ran where or, if
 * it is `pending`, why nothing did. SIGTERM ends the process, after all that it started. */
result trial_run(arena *a, const trial *t, const venue *here, const device *gpu,
                 const char *folder);

#endif
