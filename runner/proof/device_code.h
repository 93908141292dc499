/* Follows the device code from the project's sources into the artifacts. */
#ifndef CUSWEEP_PROOF_DEVICE_CODE_H
#define CUSWEEP_PROOF_DEVICE_CODE_H

#include "proof/proof.h"

/* One source in the artifacts of one kind. Several libraries may each have another target, for the
 * project to choose from; but a test program cannot make up for a library. */
typedef struct {
    const char *path;
    binary_kind kind;
    text_list targets;
    text_list holders;  /* the artifacts */
    text_list patterns; /* of `build.artifacts`, that name them */
    bool direct;        /* else it proves nothing itself, and relies on another source */
} traced;

/* The project's .cu files, as paths in the workspace. */
typedef struct {
    size_t count;
    text_list left_out; /* those that nvcc neither compiled nor read */
} cuda_sources;

typedef struct {
    arena *a;
    const evidence *e;
    json_t *linked_images; /* the digests that the cell's nvcc made in device links */
    struct {
        traced *items;
        size_t count;
    } sources;
    const char *compiled;  /* one of the project's sources that has device code */
    const char *generated; /* one that has, but that may be a configure test */
    const char *probe;     /* what is said of an artifact that is only a test */
    cuda_sources all;
    const char *unreadable;
    bool reached; /* the project's own code is in some artifact */
} code_trace;

code_trace trace_device_code(arena *a, const evidence *e);

bool trace_has_code(const call *unit);

/* "_90a" of sm_90a, compute_90a and lto_90a. */
const char *trace_number(const char *target_id);

#endif
