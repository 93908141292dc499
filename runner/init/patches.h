/* Edits of the sweep's checkout, for what a project has no setting for. */
#ifndef CUSWEEP_INIT_PATCHES_H
#define CUSWEEP_INIT_PATCHES_H

#include "init/guesses.h"
#include "init/survey.h"

/* The script that replaces an extended expression of sed's, without commas, in all build files. */
const char *patch_replacing(arena *a, const char *expression, const char *by);

/* The script that makes `below`, in the build's home, a link to the shell word `to`. */
const char *patch_linking_from_home(arena *a, const char *below, const char *to);

/* A line of build.prepare that stays once it has helped, whatever stops the build next. */
guesses patch_remedy(arena *a, const char *script, const char *reason);

/* A build sees no GPU, so the answers to setup.py's questions are written into it: `all`, or only
 * whether there is one. */
guesses patch_for_torch(const survey *s, bool all);

/* The same for a build that asks nvidia-smi for the GPU's compute capability. */
guesses patch_for_gpu_query(const survey *s);

/* Where a build file has the path of a compiler or toolkit that the complaint names. */
guesses patch_for_paths(const survey *s, const char *said);

/* The same for a toolkit in any folder, by whatever variables its path is put together. */
guesses patch_for_toolkit_at(const survey *s, const char *said);

/* Where a build file names the version of gcc, or the clang for nvcc, that the complaint names. */
guesses patch_for_compiler_names(const survey *s, const char *said);

/* Where a CMake project chooses its compilers itself, and the complaint is about one. */
guesses patch_for_cmakes_compilers(const survey *s, const char *said);

/* For the commands by which a cluster or its user sets a shell up. */
guesses patch_for_site_commands(const survey *s, const char *said);

/* For a build that hands gcc the options of Intel's compiler. */
guesses patch_for_intels_flags(const survey *s, const char *said);

/* For a script of the project's that was committed without the right to run. */
guesses patch_for_script_mode(const survey *s, const char *said);

/* A switch that cannot be set from outside, since the user is meant to edit it. */
guesses patch_for_switch(const survey *s);

/* CMake targets that are built only when they are named. */
guesses patch_for_excluded(const survey *s);

/* A folder of CUDA code whose CMake file is no project of its own, and that the top one leaves out.
 */
guesses patch_for_left_folder(const survey *s);

/* A folder that a tool could not write into. Accepts NULL. */
guesses patch_for_folder(const survey *s, const char *log_end);

/* For a Python script whose first line names an interpreter that `said` misses. */
guesses patch_for_interpreter(const survey *s, const char *said);

/* For a setup.py that takes its switch for CUDA from its command line. */
guesses patch_for_setup_flag(const survey *s);

/* For a CMake project that asks find_package for those. */
guesses patch_for_static_libraries(const survey *s);

/* For a project that has torch take its target from the GPU. */
guesses patch_for_emptied_list(const survey *s, const char *said);

/* Links NVIDIA's shared libraries where the complaint is about a static one. */
guesses patch_for_static_cuda(const survey *s, const char *said);

/* For a CMake project whose only language is CUDA, where a module needs C++. */
guesses patch_for_languages(const survey *s, const char *said);

/* For a build that takes its version from git's tags, which a shallow clone lacks. */
guesses patch_for_tags(const survey *s);

#endif
