/* Wheels, installed with uv: pip's torch, and the requirements of `build.pip`. Never a source
 * distribution, whose build would run outside the sandbox. */
#ifndef CUSWEEP_TOOLCHAIN_PIP_H
#define CUSWEEP_TOOLCHAIN_PIP_H

#include "model/toolchain.h"
#include "toolchain/conda.h"

#define PIP_MARK "-pip"  /* in the name of an installed torch */
#define PIP_FOLDER "pip" /* in the prefix of `build.packages` */

/* As torch_choose, for a version such as 2.5.1+cu124 or nightly. */
bool pip_choose_torch(const char **name, conda_order *order, arena *a,
                      const toolchain_request *request, error *err);

/* Has an order for packages bring the request's requirements too. `*facts` gets what they depend
 * on. */
bool pip_add_requirements(conda_order *order, const char **facts, arena *a,
                          const toolchain_request *request, error *err);

/* PyTorch's index for a version such as 2.5.1+cu124 or 2.7.0.dev20250101+cu126. */
const char *pip_torch_index(arena *a, const char *version);

#endif
