# Goes before a project's CMakeLists.txt, so that CMake gets through it to its downloads without a
# compiler. Whatever would ask one, or would stop for the lack of one, does nothing instead.
file(WRITE "${CMAKE_BINARY_DIR}/cusweep-fetch-began" "")
cmake_policy(PUSH)
cmake_policy(VERSION 3.10)

foreach(language C CXX CUDA)
  set(CMAKE_${language}_COMPILER /bin/false)
  set(CMAKE_${language}_COMPILER_LOADED 1)
  set(CMAKE_${language}_COMPILER_ID GNU)
  set(CMAKE_${language}_COMPILER_VERSION "$ENV{CUSWEEP_GCC}")
endforeach()
set(CMAKE_CUDA_COMPILER_ID NVIDIA)
foreach(name CMAKE_CUDA_COMPILER_VERSION CUDAToolkit_VERSION CUDA_VERSION)
  set(${name} "$ENV{CUSWEEP_CUDA}")
  string(REGEX MATCH "^[0-9]+" ${name}_MAJOR "${${name}}")
  string(REGEX MATCH "[0-9]+$" ${name}_MINOR "${${name}}")
endforeach()
set(CMAKE_CUDA_ARCHITECTURES "$ENV{CUDAARCHS}")
set(CMAKE_SIZEOF_VOID_P 8)

macro(project name)
  cmake_parse_arguments(_cusweep "" "VERSION" "" ${ARGN})
  if(_cusweep_VERSION MATCHES "^[0-9.]+$")
    cmake_policy(SET CMP0048 NEW)
    _project(${name} VERSION ${_cusweep_VERSION} LANGUAGES NONE)
  else()
    _project(${name} NONE)
  endif()
endmacro()

function(enable_language)
endfunction()

function(try_compile result)
  set(${result} TRUE PARENT_SCOPE)
endfunction()

function(try_run ran compiled)
  set(${ran} 1 PARENT_SCOPE)
  set(${compiled} FALSE PARENT_SCOPE)
endfunction()

# A project may download only what it does not find, so the others are really looked for.
macro(find_package name)
  if("${name}" MATCHES "^(CUDA|CUDAToolkit|Threads|OpenMP|MPI|Torch)$")
    set(${name}_FOUND TRUE)
  else()
    string(REPLACE REQUIRED "QUIET;COMPONENTS" _cusweep_words "${ARGN}")
    string(REPLACE "COMPONENTS;COMPONENTS" COMPONENTS _cusweep_words "${_cusweep_words}")
    _find_package(${name} ${_cusweep_words})
  endif()
endmacro()

# fetch.sh puts the first in the place of a command that fails. The others would, many times over.
foreach(command cusweep_skip cuda_add_library cuda_add_executable target_link_libraries)
  function(${command})
  endfunction()
endforeach()

function(message)
  if("${ARGV0}" MATCHES "_ERROR$" AND "${ARGN}" MATCHES "step for .* failed|Failed to (clone|checkout)|[Dd]ownload.* fail")
    file(WRITE "${CMAKE_BINARY_DIR}/cusweep-fetch-failed" "")
    _message(FATAL_ERROR "${ARGN}")
  endif()
  _message(STATUS "${ARGV}")
endfunction()

cmake_policy(POP)
