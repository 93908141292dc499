/* One sentence about a grid: every place of a box passes, but for those in its holes. */
#ifndef CUSWEEP_HISTORY_CLAIM_H
#define CUSWEEP_HISTORY_CLAIM_H

#include "history/box.h"

/* "Builds for sm_80 with CUDA 12.4 or 12.9 and gcc 11 to 14, except with CUDA 12.4 and gcc 14." */
const char *claim_text(arena *a, const box *whole, const box_list *holes);

#endif
