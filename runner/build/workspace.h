/* The folder of one build, and the names of its parts. */
#ifndef CUSWEEP_BUILD_WORKSPACE_H
#define CUSWEEP_BUILD_WORKSPACE_H

#include "build/build.h"

#define WORK_SOURCE "src"        /* the checkout */
#define WORK_KIT "cuda"          /* the toolkit folder, whose compilers are the shim */
#define WORK_RUNTIME "runtime"   /* gcc's own shared libraries */
#define WORK_PACKAGES "packages" /* the libraries of `build.packages` */
#define WORK_STUBS "stubs"       /* a stand-in for the driver's library */
#define WORK_SITE "site"         /* where Python packages are installed */
#define WORK_CACHE "cache"       /* in a sandbox, the compiler cache */
#define WORK_CACHE_LOG "ccache.log"
#define WORK_CACHE_PREFIX "run-compiler"
#define WORK_HOME "home"
#define WORK_TMP "tmp"
#define WORK_CALLS "calls.jsonl" /* what the shim records */
#define WORK_SHIM "shim.json"    /* what the shim is told */

typedef struct {
    arena *a;
    const build_order *order;
    const char *outside; /* the folder, as cusweep sees it */
    const char *inside;  /* as the build sees it: the same for every build in a sandbox */
    const char *project; /* where the recipe runs, relative to either */
    toolset tools;       /* with the paths that the build sees */
} workspace;

workspace workspace_at(arena *a, const build_order *order, const char *folder);

char *workspace_outside(const workspace *w, const char *relative);
char *workspace_inside(const workspace *w, const char *relative);

/* Checks the source out, and makes the toolkit folder and the rest. */
bool workspace_fill(const workspace *w, error *err);

/* Makes the toolkit folder and the folders of libraries. */
bool workspace_make_kit(const workspace *w, error *err);

/* Tells the shim what it needs. Without a key, nothing is cached. */
bool workspace_brief_shim(const workspace *w, const char *cache_key, error *err);

/* A step may have put a link or a FIFO in the place of any part. To be called once its processes
 * have ended: afterwards the parts named above that are folders or records, and the project's
 * folder, lead nowhere else. False where the sources or the record of calls are lost. */
bool workspace_reclaim(const workspace *w, error *err);

/* Writes a file at the top of the workspace, whatever a step has left in its place. */
bool workspace_write(const workspace *w, const char *name, const char *text, error *err);

/* The text of a regular file of moderate size, unless a link leads out of `root`; or NULL. */
const char *workspace_read(arena *a, const char *root, const char *path);

/* The user's lists of folders that reach a build beside PATH. It ends with NULL. */
extern const char *const workspace_search_variables[];

/* Every variable of the build's steps or, with `loading`, of its load check, but for the secrets.
 */
text_list workspace_environment(const workspace *w, bool loading);

/* The value that counts in such a list, or NULL. */
const char *workspace_variable(const text_list *env, const char *name);

/* The cell's target as CMAKE_CUDA_ARCHITECTURES. */
const char *workspace_cmake_targets(const workspace *w);

#endif
