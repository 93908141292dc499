/* Takes the cells that await `check.gpu` to the GPUs, here or through the executor. */
#ifndef CUSWEEP_GPU_ROUND_H
#define CUSWEEP_GPU_ROUND_H

#include "schedule/sweep.h"

typedef struct {
    const sweep *s;   /* its state, run, sandbox and executor are used */
    arena *a;         /* that of the cells */
    run_cells *cells; /* those with a pack are checked, and changed */
    bool foreign;     /* as in a check_host */
    long timeout_s;   /* of one check */

    /* Called once for each cell whose check has ended. Then it is called for those that no GPU
     * here could check, all together. After a failure it is not called again. */
    bool (*keep)(void *context, const cell_refs *changed, error *err);
    void *context;
} gpu_round;

/* False when `keep` failed, or when a signal stopped it: see sweep_run. */
bool gpu_round_run(const gpu_round *round, error *err);

#endif
