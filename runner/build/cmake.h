/* What CMake needs in order to build for the cell's target on a machine without that GPU. */
#ifndef CUSWEEP_BUILD_CMAKE_H
#define CUSWEEP_BUILD_CMAKE_H

#include "build/workspace.h"

/* Files in the workspace. */
#define CMAKE_FAMILY_SCRIPT "family.cmake" /* lets an older CMake take an `f` target */
#define CMAKE_NATIVE_HEADER "native.h"     /* makes its search for a GPU find the cell's */

/* The source of the program that CMake runs to learn what `native` means. */
#define CMAKE_GPU_TEST "CMakeCUDACompilerABI.cu"

bool cmake_needs_family_script(const workspace *w);

bool cmake_write_helpers(const workspace *w, error *err);

#endif
