/* The CUDA toolkit, and the libraries that NVIDIA's includes and that conda-forge packages apart.
 */
#ifndef CUSWEEP_TOOLCHAIN_CUDA_H
#define CUSWEEP_TOOLCHAIN_CUDA_H

#include "model/toolchain.h"

typedef struct {
    const char *stem; /* how the names of its headers and libraries start */
    const char *header;
    const char *package;
} cuda_library;

/* The library that a header's name, a -l flag or a CMake target in `text` belongs to; or NULL. */
const cuda_library *libraries_mentioned(const char *text);

bool libraries_have_package(const char *name);

bool libraries_present(arena *a, const toolset *tools, const cuda_library *library);

#endif
