/* Which of conda-forge's packages has what a build asks for. */
#ifndef CUSWEEP_TOOLCHAIN_PACKAGES_H
#define CUSWEEP_TOOLCHAIN_PACKAGES_H

#include "base/text.h"

/* Stands for the `torch` axis, which brings it. */
#define PACKAGE_TORCH "pytorch"

#define PACKAGE_CMAKE_FOR_CUDA_20 "cmake>=3.26"

/* The packages, joined by commas, that are known to have this header, library, program, module or
 * CMake package; or NULL. */
const char *packages_known(arena *a, const char *name);

/* False for the known tools and parts of CUDA. */
bool package_is_anothers_library(const char *specification);

/* Whether these known packages are libraries of NVIDIA's. */
bool packages_are_nvidias(const char *packages);

/* Whether a list has this specification or, if that is a bare name, any version of it. */
bool packages_have(const text_list *listed, const char *specification);

/* The known ones or else, best first, those that its name suggests. */
text_list packages_for(arena *a, const char *name);

/* The name in a specification such as "cmake>=3.30". */
const char *package_name(arena *a, const char *specification);

#endif
