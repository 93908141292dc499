/* The proof of a build that exited with 0: the project's own CUDA sources were compiled by the
 * cell's gcc and CUDA for its target, and that very code is in an artifact. Nothing is run. */
#ifndef CUSWEEP_PROOF_PROOF_H
#define CUSWEEP_PROOF_PROOF_H

#include "proof/artifacts.h"
#include "shim/calls.h"

/* The step whose calls can prove a cell. What earlier ones compile can only stand in the way. */
#define STEP_BUILD "build"

typedef struct {
    const build_order *order;
    call_list calls;
    artifact_list artifacts;
    artifact_list leftovers; /* objects that came with the checkout */
    const json_t *before;    /* from artifacts_survey */
    bool tests_apart;        /* as in recipe_steps */
    const char *cuda_switch; /* likewise */
} evidence;

/* `pass`, or `unproven` with the remedy. */
result proof_check(arena *a, const evidence *e, const char *target_id);

/* What shows that a part of another toolchain took part in the build, or NULL. */
const char *proof_find_stranger(arena *a, const evidence *e);

/* `unproven` where there is one, and else `pending`. */
result proof_check_toolchain(arena *a, const evidence *e);

/* `unproven`, for a source whose `flags` gave it other targets than the wanted one. */
result proof_other_targets(arena *a, const char *path, const text_list *held, const char *wanted,
                           const char *flags);

/* `error`, for a toolkit that lacks a part which the build needs. */
result proof_blame_toolkit(arena *a, const char *part);

/* A path in the workspace as the project knows it. */
const char *proof_shown_path(const char *path);

/* Whether a call is the project's, and not a configure test. */
bool proof_call_is(const call *c, const char *kind);

/* The same, and in the step whose calls can prove a cell. */
bool proof_call_counts(const call *c, const char *kind);

#endif
