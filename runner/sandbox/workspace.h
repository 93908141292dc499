/* The folder of one build, and the names of its parts. */
#ifndef CUSWEEP_SANDBOX_WORKSPACE_H
#define CUSWEEP_SANDBOX_WORKSPACE_H

#include "matrix/matrix.h"
#include "model/run.h"

#define WORK_SOURCE "src"        /* the checkout */
#define WORK_KIT "cuda"          /* the toolkit folder, whose compilers are the shim */
#define WORK_RUNTIME "runtime"   /* gcc's own shared libraries */
#define WORK_PACKAGES "packages" /* the libraries of `build.packages` */
#define WORK_STUBS "stubs"       /* a stand-in for the driver's library */
#define WORK_PYTHON "python"     /* a prefix whose Python is torch's */
#define WORK_SITE "site"         /* where Python packages are installed */
#define WORK_JIT "jit"           /* where torch builds the extensions that a script loads */
#define WORK_CACHE "cache"       /* in a sandbox, the compiler cache */
#define WORK_CACHE_LOG "cache.log"
#define WORK_STEPS "steps" /* an nvcc whose steps are the shim */
#define WORK_HOME "home"
#define WORK_TMP "tmp"
#define WORK_WHEELS WORK_HOME "/.wheels" /* where a Python recipe leaves its wheel */
#define WORK_CALLS "calls.jsonl"         /* what the shim records */
#define WORK_GLANCE "glance"  /* with WORK_SKIM: CUDA sources too, and links need no symbol */
#define WORK_SKIM "skim"      /* once it exists, host sources are only preprocessed */
#define WORK_SHIM "shim.json" /* what the shim is told */
#define WORK_SHIM_PROGRAM WORK_STEPS "/shim"

typedef struct {
    const char *folder;
    long count;
    long weight; /* how many one compile takes */
} slots;

/* All that the process needs to know. */
typedef struct {
    const char *cell; /* its id */
    const char *target;
    source source;
    matrix_build build;
    matrix_build concealed; /* `build` as a job is told it, with ${secret.NAME} for credentials */
    toolset tools;
    const char *log;     /* the file that its standard error goes to */
    const char *state;   /* the state folder */
    const char *sandbox; /* the path of bubblewrap, or NULL to do without */
    long jobs;           /* how many compilers it may start at once; they then wait for slots */
    slots slots;
    trial_order trial;
    bool ahead; /* it is only to fill the cache, with make running in parallel */
    const char
        *cache; /* the folder of the compiler cache, or NULL. It needs the sandbox's paths. */
} build_order;

extern const field shim_setup_fields[];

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

/* Whether a path in the workspace is in the toolkit folder or another that builds only read. */
bool workspace_is_furnished(const char *relative);

/* Checks the source out, and makes the toolkit folder and the rest. */
bool workspace_fill(const workspace *w, error *err);

/* Makes the toolkit folder and the folders of libraries. */
bool workspace_make_kit(const workspace *w, error *err);

/* Tells the shim what it needs, as in shim_setup. */
bool workspace_brief_shim(const workspace *w, const char *cache_key, bool own_host, error *err);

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

/* `args` or `env`, with the build's paths for FOLDER_PROJECT and FOLDER_PACKAGES. */
text_list workspace_with_folders(const workspace *w, const text_list *texts);

/* The value that counts in a list of variables, or NULL. */
const char *workspace_variable(const text_list *env, const char *name);

/* The cell's target as CMAKE_CUDA_ARCHITECTURES. */
const char *workspace_cmake_targets(const workspace *w);

extern const field build_order_fields[];

/* In a container, which is given cusweep with its libraries, cusweep is the shim itself. */
#define SHIM_COMMAND "__shim"

/* The shim starts with cusweep's own LD_LIBRARY_PATH. This has the build's after a "=", or is
 * empty. */
#define SHIM_LIBRARIES_VARIABLE "CUSWEEP_LIBRARIES"

#define SHIM_SPECS "gcc.specs" /* in the workspace */

/* In the workspace: COMPILER_PATH, by which any gcc takes the shim for its assembler. */
#define SHIM_ASSEMBLER "assembler"

typedef struct {
    const char *root; /* the workspace */
    toolset tools;
    const char *target;
    bool force_targets;
    const char *cache;     /* its folder */
    const char *cache_key; /* NULL: nothing is cached */
    bool own_host;         /* host code that was compiled for another target is not taken */
    bool in_trial;         /* of `init`'s, and so WORK_SKIM counts */
} shim_setup;

/* In the workspace: the image's toolkit, with a copy of its nvcc. The shim is mounted on the real
 * one, since many projects call it by its path. */
#define CONTAINED_TOOLKIT WORK_KIT "/real"

/* For the steps of WORK_STEPS: where nvcc would have looked for cicc, unless that is on PATH. */
#define STEPS_CICC_VARIABLE "CUSWEEP_CICC_PATH"

/* `folder`, unless the build would see it by a path that make, nvcc or a script takes apart, such
 * as one with a space. It then gets a temporary one, which goes with the arena. A link would not
 * do: builds ask for their real folder. NULL on failure. */
const char *place_for_build(arena *a, const build_order *order, const char *folder, error *err);

#endif
