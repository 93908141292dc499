/* torch: a Python environment that the user names, or conda-forge's build for the cell's CUDA. */
#ifndef CUSWEEP_TOOLCHAIN_TORCH_H
#define CUSWEEP_TOOLCHAIN_TORCH_H

#include "model/result.h"
#include "toolchain/conda.h"

/* A normalised target as TORCH_CUDA_ARCH_LIST. PTX alone cannot be said, so it gets its cubin too.
 */
const char *torch_arch_list(arena *a, const char *target_id);

/* Adds what this torch refuses to what a probe has found; one that is there already stands.
 */
void torch_probe(refusal_list *found, arena *a, const toolset *tools, const text_list *targets);

/* Chooses the build that fits a request best: its name among the installed ones, and the order to
 * install it.
 */
bool torch_choose(const char **name, conda_order *order, arena *a, const toolchain_request *request,
                  error *err);

#endif
