#include "model/toolchain.h"

#include <string.h>

const field toolchain_fields[] = {
    FIELD(toolchain, kind, TEXT),
    FIELD(toolchain, version, TEXT),
    FIELD(toolchain, origin, TEXT),
    FIELD(toolchain, program, TEXT),
    FIELD(toolchain, root, TEXT),
    FIELD(toolchain, fingerprint, TEXT),
    FIELD(toolchain, c_program, TEXT),
    FIELD(toolchain, ident, TEXT),
    FIELD(toolchain, flags, TEXTS),
    FIELD(toolchain, specs, TEXT),
    FIELD(toolchain, runtime, TEXTS),
    FIELD(toolchain, bin, TEXT),
    FIELD(toolchain, include, TEXT),
    FIELD(toolchain, lib, TEXT),
    FIELD(toolchain, targets, TEXTS),
    FIELD(toolchain, cuda, TEXT),
    FIELD(toolchain, python, TEXT),
    FIELD(toolchain, folders, TEXTS),
    FIELD(toolchain, cmake_prefix, TEXT),
    FIELD(toolchain, libraries, TEXTS),
    FIELD(toolchain, files, TEXTS),
    FIELD(toolchain, content, TEXT),
    FIELD(toolchain, entry, TEXT),
    FIELD(toolchain, edition, TEXT),
    FIELD(toolchain, image, TEXT),
    FIELD(toolchain, image_id, TEXT),
    FIELD(toolchain, variables, TEXTS),
    FIELD(toolchain, libstdcxx, TEXT),
    {0},
};

const field toolset_fields[] = {
    FIELD_STRUCT(toolset, gcc, OPTIONAL, toolchain_fields),
    FIELD_STRUCT(toolset, cuda, OPTIONAL, toolchain_fields),
    FIELD_STRUCT(toolset, torch, OPTIONAL, toolchain_fields),
    FIELD_STRUCT(toolset, packages, OPTIONAL, toolchain_fields),
    {0},
};

const field toolchain_request_fields[] = {
    FIELD(toolchain_request, kind, TEXT),
    FIELD(toolchain_request, version, TEXT),
    FIELD(toolchain_request, path, TEXT),
    FIELD(toolchain_request, image, TEXT),
    FIELD(toolchain_request, cuda, TEXT),
    FIELD(toolchain_request, python, TEXT),
    FIELD(toolchain_request, packages, TEXTS),
    FIELD(toolchain_request, no_install, FLAG),
    FIELD(toolchain_request, named_version, TEXT),
    FIELD(toolchain_request, within, TEXT),
    FIELD(toolchain_request, pip, TEXTS),
    FIELD(toolchain_request, interpreter, TEXT),
    FIELD(toolchain_request, torch, TEXT),
    FIELD(toolchain_request, index, TEXT),
    {0},
};

size_t toolchain_gcc_precision(const char *version)
{
    return version_compare(version, "5") < 0 ? 2 : 1;
}

const char *const compiler_kinds[] = {"gcc", "clang", NULL};

const char *compiler_kind(const char *value)
{
    return value && text_starts(value, "clang") ? "clang" : "gcc";
}

const char *compiler_version(const char *value)
{
    return value && text_starts(value, "clang") ? value + strlen("clang") : value;
}

const char *compiler_value(arena *a, const char *kind, const char *version)
{
    return text_equal(kind, "clang") ? text_format(a, "clang%s", version) : version;
}

const char *compiler_cxx_name(const char *kind)
{
    return text_equal(kind, "clang") ? "clang++" : "g++";
}

bool torch_is_from_pip(const char *value)
{
    return value && (strstr(value, "+cu") || text_starts(value, "nightly"));
}
