/* The `slurm` key: what to ask of a cluster. It changes no verdict, and is in no digest. */
#ifndef CUSWEEP_MATRIX_SLURM_H
#define CUSWEEP_MATRIX_SLURM_H

#include "base/text.h"

/* What one kind of job asks for. Whatever the file leaves open is NULL or 0. */
typedef struct {
    const char *partition, *account;
    const char *gres;
    long time_s, memory_mb, cores;
    text_list args; /* more options of sbatch */
} matrix_slurm_request;

typedef struct matrix_slurm {
    matrix_slurm_request *items; /* that of builds, then one for each kind of GPU */
    size_t count;
    long jobs; /* builds in the queue at once */
    long attempts;
    long poll_s;
    const char *scratch; /* may name variables of the node; or NULL */
} matrix_slurm;

#endif
