/* Why a cell did not pass. The ids are part of the contract. */
#ifndef CUSWEEP_MODEL_CAUSE_H
#define CUSWEEP_MODEL_CAUSE_H

#include <stdbool.h>

typedef enum {
    CAUSE_NONE,
    CAUSE_UNKNOWN,
    CAUSE_HOST_COMPILER_TOO_NEW,
    CAUSE_HOST_COMPILER_TOO_OLD,
    CAUSE_HOST_LIBRARY_CONFLICT,
    CAUSE_CXX_STANDARD,
    CAUSE_ARCH_UNSUPPORTED,
    CAUSE_ARCH_FEATURE_MISSING,
    CAUSE_TOOLKIT_NOT_FOUND,
    CAUSE_TOOLKIT_TOO_OLD,
    CAUSE_MIXED_TOOLKITS,
    CAUSE_TORCH_CUDA_MISMATCH,
    CAUSE_MISSING_HEADER,
    CAUSE_API_REMOVED,
    CAUSE_HOST_CALL_IN_DEVICE_CODE,
    CAUSE_SOURCE_ERROR,
    CAUSE_LINK_ERROR,
    CAUSE_ABI_MISMATCH,
    CAUSE_LIBRARY_NOT_FOUND,
    CAUSE_NO_KERNEL_IMAGE,
    CAUSE_CHECK_FAILED,
    CAUSE_NO_DEVICE_CODE,
    CAUSE_WRONG_TARGET,
    CAUSE_WRONG_TOOLCHAIN,
    CAUSE_OUT_OF_MEMORY,
    CAUSE_DISK_FULL,
    CAUSE_TIMEOUT,
    CAUSE_TOOLCHAIN_UNAVAILABLE,
    CAUSE_TOOL_MISSING,
    CAUSE_DEPENDENCY_MISSING,
    CAUSE_NETWORK_BLOCKED,
    CAUSE_PATH_BLOCKED,
    CAUSE_DRIVER_TOO_OLD,
    CAUSE_WORKER_LOST,
    CAUSE_COUNT
} cause;

typedef enum {
    FAMILY_NEITHER,
    FAMILY_COMPILER,
    FAMILY_TARGET,
    FAMILY_SETUP,
    FAMILY_SOURCE,
    FAMILY_LINK,
    FAMILY_RUN,
    FAMILY_PROOF,
    FAMILY_MACHINE
} cause_family;

/* What bubblewrap says when another program, as Docker does, ends a mount while it starts. */
#define CAUSE_MOUNT_ENDED "Unable to apply mount flags"

const char *cause_id(cause c);
cause_family cause_family_of(cause c);

/* A heading for people, such as "The CUDA toolkit refuses this gcc as too new". */
const char *cause_title(cause c);

/* Leaves `out` alone and returns false when `id` is NULL or names no cause. */
bool cause_parse(cause *out, const char *id);

#endif
