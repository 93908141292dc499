#include "model/cause.h"

#include "base/text.h"

static const struct {
    const char *id;
    cause_family family;
    const char *title;
} causes[CAUSE_COUNT] = {
#define ROW(name, id, family, title) [CAUSE_##name] = {id, FAMILY_##family, title}
    ROW(NONE, "none", NEITHER, "Nothing failed"),
    ROW(UNKNOWN, "unknown", NEITHER, "It failed, and the log does not say why"),
    ROW(HOST_COMPILER_TOO_NEW, "host-compiler-too-new", COMPILER, "The host compiler is too new"),
    ROW(HOST_COMPILER_TOO_OLD, "host-compiler-too-old", COMPILER, "The host compiler is too old"),
    ROW(HOST_LIBRARY_CONFLICT, "host-library-conflict", COMPILER,
        "nvcc cannot parse a host library with this compiler"),
    ROW(CXX_STANDARD, "cxx-standard", COMPILER, "The C++ standard does not fit"),
    ROW(ARCH_UNSUPPORTED, "arch-unsupported", TARGET, "The toolchain does not know the target"),
    ROW(ARCH_FEATURE_MISSING, "arch-feature-missing", TARGET, "The code needs a newer GPU"),
    ROW(TOOLKIT_NOT_FOUND, "toolkit-not-found", SETUP, "The build did not find the CUDA toolkit"),
    ROW(TOOLKIT_TOO_OLD, "toolkit-too-old", SETUP, "The code needs a newer CUDA"),
    ROW(MIXED_TOOLKITS, "mixed-toolkits", SETUP, "Parts of two CUDA toolkits were mixed"),
    ROW(TORCH_CUDA_MISMATCH, "torch-cuda-mismatch", SETUP, "torch was built for another CUDA"),
    ROW(MISSING_HEADER, "missing-header", SETUP, "A header is missing"),
    ROW(API_REMOVED, "api-removed", SOURCE, "The code uses an API that was removed"),
    ROW(HOST_CALL_IN_DEVICE_CODE, "host-call-in-device-code", SOURCE,
        "Device code calls a host function"),
    ROW(SOURCE_ERROR, "source-error", SOURCE, "The project's source has an error"),
    ROW(LINK_ERROR, "link-error", LINK, "Linking failed"),
    ROW(ABI_MISMATCH, "abi-mismatch", LINK, "Binaries were built for different ABIs"),
    ROW(LIBRARY_NOT_FOUND, "library-not-found", LINK, "A library was not found"),
    ROW(NO_KERNEL_IMAGE, "no-kernel-image", RUN, "The binary has no code for this GPU"),
    ROW(CHECK_FAILED, "check-failed", RUN, "A check failed"),
    ROW(NO_DEVICE_CODE, "no-device-code", PROOF, "The build made no device code"),
    ROW(WRONG_TARGET, "wrong-target", PROOF, "The device code is for another target"),
    ROW(WRONG_TOOLCHAIN, "wrong-toolchain", PROOF, "The build used another toolchain"),
    ROW(OUT_OF_MEMORY, "out-of-memory", MACHINE, "The machine ran out of memory"),
    ROW(DISK_FULL, "disk-full", MACHINE, "The disk is full"),
    ROW(TIMEOUT, "timeout", MACHINE, "The time ran out"),
    ROW(TOOLCHAIN_UNAVAILABLE, "toolchain-unavailable", MACHINE, "The toolchain cannot be had"),
    ROW(TOOL_MISSING, "tool-missing", MACHINE, "A tool is missing"),
    ROW(DEPENDENCY_MISSING, "dependency-missing", MACHINE, "The machine lacks a dependency"),
    ROW(NETWORK_BLOCKED, "network-blocked", MACHINE, "The build could not reach the network"),
    ROW(PATH_BLOCKED, "path-blocked", MACHINE, "The build was kept from an outside path"),
    ROW(DRIVER_TOO_OLD, "driver-too-old", MACHINE, "The GPU driver is too old"),
    ROW(WORKER_LOST, "worker-lost", MACHINE, "The build's process was lost"),
#undef ROW
};

const char *cause_id(cause c)
{
    return causes[c].id;
}

cause_family cause_family_of(cause c)
{
    return causes[c].family;
}

const char *cause_title(cause c)
{
    return causes[c].title;
}

bool cause_parse(cause *out, const char *id)
{
    for (cause c = CAUSE_NONE; c < CAUSE_COUNT; c++) {
        if (text_equal(causes[c].id, id)) {
            *out = c;
            return true;
        }
    }
    return false;
}
