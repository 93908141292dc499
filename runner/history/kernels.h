/* The kernels of two builds, side by side. */
#ifndef CUSWEEP_HISTORY_KERNELS_H
#define CUSWEEP_HISTORY_KERNELS_H

#include "model/kernel.h"
#include "model/run.h"

typedef struct {
    const kernel *old, *new; /* one of them may be NULL */
} kernel_pair;

typedef struct {
    kernel_pair *items;
    size_t count;
} kernel_pairs;

/* Every kernel of both, by its name and, where either has several targets, by its target. */
kernel_pairs kernels_pair(arena *a, const kernel_list *before, const kernel_list *after);

bool kernels_differ(kernel_pair both);

/* How it began to spill or lost occupancy; NULL where it did neither. */
const char *kernels_how_heavier(arena *a, kernel_pair both);

heavier_kernels kernels_heavier(arena *a, const kernel_list *before, const kernel_list *after);

#endif
