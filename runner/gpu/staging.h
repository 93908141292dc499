/* Sets a kept build up again, so that its check can run. */
#ifndef CUSWEEP_GPU_STAGING_H
#define CUSWEEP_GPU_STAGING_H

#include "base/process.h"
#include "gpu/device.h"
#include "job/pack.h"

/* Where checks run. */
typedef struct {
    const char *root;    /* a state folder, or an unpacked bundle */
    const char *sandbox; /* as in build_order */
    bool foreign;        /* a bundle: nothing that it says of paths or variables is believed */
} check_host;

typedef struct {
    manifest about;
    build_order order;    /* as it is carried out here */
    matrix_build written; /* the manifest's build, with its credentials */
    text_list missing;    /* the names of those that the check may need, and that are not here */
    text_list passed;     /* NAME=VALUE, for the `secrets` and `pass-env` of a foreign build */
    workspace w;
    bool borrowed; /* the cell's toolchain is not here, so the host's programs stand in */
} staging;

/* Finds the tools for `s->about`. Returns what this host lacks, or NULL. */
const char *stage_plan(staging *s, arena *a, const check_host *here, const char *folder);

bool stage_fill(staging *s, zipfile *pack, const check_host *here, error *err);

/* The check's command, which sees this GPU alone. */
process_spec stage_command(const staging *s, const check_host *here, const device *gpu);

#endif
