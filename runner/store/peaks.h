/* The most that a matrix's builds have needed. */
#ifndef CUSWEEP_STORE_PEAKS_H
#define CUSWEEP_STORE_PEAKS_H

#include "store/store.h"

typedef struct {
    double longest_s; /* that one would have taken on a single core */
    long peak_kb;
} peaks;

/* Over the last ten runs that built a passing cell: a build that fails stops early, and says
 * little. It only guides, so without any, and on failure, it is zero. */
peaks store_peaks(store *s, const char *name);

#endif
