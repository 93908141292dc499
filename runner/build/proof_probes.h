/* Tells a build's own test of nvcc or of the GPU from a product, where its source is committed and
 * what was made of it is left behind. */
#ifndef CUSWEEP_BUILD_PROOF_PROBES_H
#define CUSWEEP_BUILD_PROOF_PROBES_H

#include "build/proof.h"

/* The project's .cu files, as paths in the workspace. */
typedef struct {
    size_t count;
    text_list left_out; /* those that nvcc neither compiled nor read */
} cuda_sources;

cuda_sources proof_cuda_sources(arena *a, const evidence *e);

/* Why `file`, which holds the code of `unit`, is such a test; or NULL. `left_out` says whether the
 * build left out a .cu file. */
const char *proof_probe_reason(const evidence *e, const artifact *file, const call *unit,
                               bool left_out);

#endif
