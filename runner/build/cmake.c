#include "build/cmake.h"

#include <string.h>

#include "model/target.h"

/* CMake passes any name on to nvcc, and checks the list only while it identifies the compiler. Its
 * script for that sets one of these two variables before the check, and the other at its end.
 * check_language starts another CMake, which a toolchain file of the project's keeps from this one.
 */
static const char family_script[] =
    "# An older CMake refuses 100f while it identifies nvcc, so it is shown 100 for that long.\n"
    "function(_cusweep_hide_family variable access value file)\n"
    "  if(NOT access MATCHES \"^MODIFIED\" OR NOT file MATCHES \"/CMakeDetermineCUDACompiler\")\n"
    "    return()\n"
    "  endif()\n"
    "  if(variable MATCHES \"ID_RUN$\" AND CMAKE_CUDA_ARCHITECTURES MATCHES \"[0-9]f\")\n"
    "    set(_cusweep_hidden \"${CMAKE_CUDA_ARCHITECTURES}\" PARENT_SCOPE)\n"
    "    string(REGEX REPLACE \"([0-9])f\" \"\\\\1\" plain \"${CMAKE_CUDA_ARCHITECTURES}\")\n"
    "    set(CMAKE_CUDA_ARCHITECTURES \"${plain}\" PARENT_SCOPE)\n"
    "  elseif(_cusweep_hidden STREQUAL \"$CACHE{CMAKE_CUDA_ARCHITECTURES}\")\n"
    "    unset(CMAKE_CUDA_ARCHITECTURES PARENT_SCOPE)\n"
    "  elseif(_cusweep_hidden)\n"
    "    set(CMAKE_CUDA_ARCHITECTURES \"${_cusweep_hidden}\" PARENT_SCOPE)\n"
    "  endif()\n"
    "endfunction()\n"
    "get_property(_cusweep_watching GLOBAL PROPERTY _cusweep_watching)\n"
    "if(NOT _cusweep_watching)\n"
    "  set_property(GLOBAL PROPERTY _cusweep_watching ON)\n"
    "  variable_watch(CMAKE_CUDA_COMPILER_ID_RUN _cusweep_hide_family)\n"
    "  variable_watch(CMAKE_CUDA_COMPILER_ENV_VAR _cusweep_hide_family)\n"
    "endif()\n"
    "if(CMAKE_TOOLCHAIN_FILE AND NOT CMAKE_TOOLCHAIN_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)\n"
    "  string(REPLACE f- - _cusweep_plain \"$ENV{CUDAARCHS}\")\n"
    "  set(ENV{CUDAARCHS} \"${_cusweep_plain}\")\n"
    "endif()\n";

/* The target comes from a variable, so that one program serves every cell. */
static const char native_header[] =
    "// CMake runs its test program to learn the GPU for `native`. This answers with the cell's.\n"
    "#include <stdio.h>\n"
    "#include <stdlib.h>\n"
    "__attribute__((constructor)) static void cusweep_name_gpu()\n"
    "{\n"
    "    const char *targets = getenv(\"CUSWEEP_TARGETS\");\n"
    "    char number[8];\n"
    "    if (targets && sscanf(targets, \"%*[a-z]_%7[0-9]\", number) == 1) {\n"
    "        exit(puts(number) < 0);\n"
    "    }\n"
    "}\n";

const char *workspace_cmake_targets(const workspace *w)
{
    target all = target_parse(w->a, w->order->target);
    text_list names = {0};
    for (size_t i = 0; i < all.count; i++) {
        const target_part *part = &all.items[i];
        text_list_add_once(w->a, &names,
                           text_format(w->a, "%d%.1s-%s", part->number, &part->suffix,
                                       part->ptx ? "virtual" : "real"));
    }
    return text_list_join(w->a, &names, ";");
}

bool cmake_needs_family_script(const workspace *w)
{
    return strstr(workspace_cmake_targets(w), "f-");
}

bool cmake_write_helpers(const workspace *w, error *err)
{
    return workspace_write(w, CMAKE_NATIVE_HEADER, native_header, err) &&
           (!cmake_needs_family_script(w) ||
            workspace_write(w, CMAKE_FAMILY_SCRIPT, family_script, err));
}
