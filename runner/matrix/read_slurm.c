#include "matrix/rules.h"

bool slurm_read(const struct matrix_slurm **out, const reader *r, const node *n)
{
    *out = NULL;
    return node_check_keys(r, n, "slurm", (const char *const[]){NULL});
}
