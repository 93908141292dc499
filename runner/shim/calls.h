/* The record that the shim keeps of a build's compiler calls. */
#ifndef CUSWEEP_SHIM_CALLS_H
#define CUSWEEP_SHIM_CALLS_H

#include "binary/binary.h"
#include "model/result.h"

#define CALL_STEP "step"               /* the step named in `detail` begins */
#define CALL_UNIT "unit"               /* the cell's nvcc and gcc made `images` from `source` */
#define CALL_MODULE "module"           /* the same, with -ptx, -cubin or -fatbin */
#define CALL_DEVICE_LINK "device-link" /* the cell's nvcc linked `images` */
#define CALL_BEGUN "begun"             /* nvcc is started on the CUDA `source` */
#define CALL_COMPILED "compiled" /* nvcc compiled the CUDA `source`; `detail` is a SPOKE_ word */
#define CALL_MADE "made"         /* a compiler made the file `source`; `detail` is a SPOKE_ word */
#define CALL_INCLUDED "included" /* a CUDA source included the .cu file `source` */
#define CALL_SHARED                                                                                \
    "shared" /* a host object was made for another target, and got this one's code */
#define CALL_SOUGHT_GPU "sought-gpu"   /* the program `source` ran, and looked for the driver */
#define CALL_POINTER "pointer"         /* the build read `source`, whose content Git LFS has */
#define CALL_NATIVE "native"           /* `source` was to be built for the machine's GPU */
#define CALL_STRANGER "stranger"       /* `source` met the other toolchain's part in `detail` */
#define CALL_OTHER_GCC "other-gcc"     /* `detail` compiled host code, and marked it `source` */
#define CALL_OWN_TARGETS "own-targets" /* the project named the targets in `detail` */
#define CALL_DROPPED "dropped"         /* force-targets removed the flags in `detail` */
#define CALL_ANY_GCC "any-gcc"         /* -allow-unsupported-compiler was passed */
#define CALL_FAILED "failed"       /* a compiler failed on `source`; `detail` is a FAILED_ word */
#define CALL_UNLINKED "unlinked"   /* a link failed; `source` was an input, with `images` if any */
#define CALL_KILLED "killed"       /* SIGKILL ended the compiler in `detail` */
#define CALL_NO_MEMORY "no-memory" /* `detail` is a compiler's word that it lacked memory */
#define CALL_NO_ROOM "no-room"     /* the same for disk space */
#define CALL_NO_TIME "no-time"     /* the same for CPU time */
#define CALL_LACKING "lacking" /* a compiler failed for want of the toolkit's part in `detail` */

#define SPOKE_ALOUD "aloud"
#define SPOKE_QUIETLY "quietly" /* the build took the call's output, or threw it away */

#define FAILED_CUDA "cuda" /* nvcc, on a CUDA source */
#define FAILED_NVCC "nvcc" /* nvcc, on another input */
#define FAILED_GCC "gcc"

typedef struct {
    const char *kind;
    const char *source; /* relative to the workspace where it is inside, else absolute */
    const char *folder; /* where the compiler ran, in the same form */
    const char *detail;
    image_list images;
    const char *step; /* set when read */
} call;

typedef struct {
    call *items;
    size_t count;
} call_list;

const char *calls_line(arena *a, const call *made);

/* Safe from many processes at once. */
bool calls_append(const char *path, const call *made, error *err);

/* The same for lines that calls_append wrote elsewhere. */
bool calls_append_lines(const char *path, const char *lines, error *err);

call_list calls_read(arena *a, const char *path);

/* Adds the whole lines after `*offset`, and moves that on. The build may be running. */
void calls_read_on(call_list *calls, size_t *offset, arena *a, const char *path);

/* The first call of a kind, in any step where `step` is NULL; or NULL. */
const call *calls_find(const call_list *calls, const char *kind, const char *step);

/* Whether a path belongs to a build system's own tests of the compiler. */
bool calls_is_configure_test(const char *path);

typedef struct trouble trouble;

/* Listens until the arena is freed, whatever a build does to the pipe's name. NULL on failure. */
trouble *trouble_listen(arena *a, const char *workspace, error *err);

/* For the shim: it could not do its work, so nothing that this build shows can be trusted. */
void trouble_tell(const char *workspace, const error *err);

/* Makes the result `error` when trouble was told of. Accepts NULL. */
void trouble_judge(result *r, arena *a, const trouble *t);

#endif
