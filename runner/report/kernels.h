/* The output of `kernels`. */
#ifndef CUSWEEP_REPORT_KERNELS_H
#define CUSWEEP_REPORT_KERNELS_H

#include <stdio.h>

#include "history/kernels.h"

typedef struct {
    const run_cell *cell;
    kernel_list kernels;
} cell_kernels;

void report_kernels(FILE *to, const cell_kernels *one, bool json);
void report_kernels_compared(FILE *to, const cell_kernels *one, const cell_kernels *other,
                             bool json);

#endif
