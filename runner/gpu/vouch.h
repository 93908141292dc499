/* What a run on a GPU can say about a cell. Pure. */
#ifndef CUSWEEP_GPU_VOUCH_H
#define CUSWEEP_GPU_VOUCH_H

#include "base/text.h"
#include "gpu/device.h"

typedef struct {
    text_list loaded;    /* the parts of the cell's target that the driver will take */
    const char *refusal; /* why it would not take the cell's code; else NULL */
} vouching;

/* `fatbins` is as in a manifest. A run vouches for the cell only if the driver takes the cell's own
 * code from each fat binary that has any for this GPU. */
vouching vouch_for(arena *a, const char *target_id, const text_list *fatbins, const device *gpu);

/* Why the driver is too old for that code from this version of CUDA; else NULL. */
const char *vouch_old_driver(arena *a, const vouching *code, const char *cuda, const device *gpu);

#endif
