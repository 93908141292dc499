/* The variables that a build sees, and what steers CMake to the cell's target. Nothing else of the
 * user's environment reaches it. */
#ifndef CUSWEEP_SANDBOX_ENVIRONMENT_H
#define CUSWEEP_SANDBOX_ENVIRONMENT_H

#include "sandbox/workspace.h"

/* Files in the workspace. */
#define CMAKE_FAMILY_SCRIPT "family.cmake" /* lets an older CMake take an `f` target */
#define CMAKE_NATIVE_HEADER "native.h"     /* makes its search for a GPU find the cell's */

/* The source of the program that CMake runs to learn what `native` means. */
#define CMAKE_GPU_TEST "CMakeCUDACompilerABI.cu"

bool cmake_needs_family_script(const workspace *w);

bool cmake_write_helpers(const workspace *w, error *err);

#endif
