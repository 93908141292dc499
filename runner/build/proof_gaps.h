/* The part of the proof that asks whether a CUDA source was passed over. */
#ifndef CUSWEEP_BUILD_PROOF_GAPS_H
#define CUSWEEP_BUILD_PROOF_GAPS_H

#include "build/trace.h"

/* `unproven` or `error` where one of the project's CUDA sources was left out although the build
 * exited with 0: its compile or its link failed, or an old object stood in for it. Else `pending`.
 */
result proof_find_gap(const tracer *t);

#endif
