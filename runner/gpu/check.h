/* One cell's check on one GPU: what it can prove, and the result of one that has run. */
#ifndef CUSWEEP_GPU_CHECK_H
#define CUSWEEP_GPU_CHECK_H

#include "gpu/staging.h"

typedef struct {
    const char *cell, *target;
    const char *pack, *log; /* below the host's root */
} gpu_check;

extern const field gpu_check_fields[];

/* Why a run on this GPU would say nothing of the cell; else NULL. */
const char *gpu_check_refusal(arena *a, const gpu_check *t, const check_host *here,
                              const device *gpu);

/* Runs it below `folder`, which it empties again. The result's one note says what ran where or, if
 * it is `pending`, why nothing did. SIGTERM ends the process, after all that it started. */
result gpu_check_run(arena *a, const gpu_check *t, const check_host *here, const device *gpu,
                     const char *folder);

typedef struct {
    text_list loaded;    /* the parts of the cell's target that the driver will take */
    const char *refusal; /* why it would not take the cell's code; else NULL */
} gpu_code;

/* `fatbins` is as in a manifest. A run says something of the cell only if the driver takes the
 * cell's own code from each fat binary that has any for this GPU. */
gpu_code gpu_code_for(arena *a, const char *target_id, const text_list *fatbins, const device *gpu);

/* Why the driver is too old for that code from this version of CUDA; else NULL. */
const char *gpu_code_old_driver(arena *a, const gpu_code *code, const char *cuda,
                                const device *gpu);

#endif
