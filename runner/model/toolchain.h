/* What is known of a toolchain, and how one is asked for. */
#ifndef CUSWEEP_MODEL_TOOLCHAIN_H
#define CUSWEEP_MODEL_TOOLCHAIN_H

#include "base/document.h"

/* What a tool said of itself. `kind` is NULL when there is none. */
typedef struct {
    const char *kind;    /* gcc, clang, cuda, torch or packages */
    const char *version; /* exact */
    const char *origin;  /* named, machine, image, conda-forge or pip */
    const char *program; /* g++, nvcc or python */
    const char *root;    /* the folder that holds it all */
    const char *fingerprint;

    /* By which a change during a sweep is noticed. */
    text_list files;     /* that the fingerprint covers */
    const char *content; /* their digest */
    const char *entry;   /* its folder, where cusweep installed it */
    const char *edition; /* of that installation */

    /* Where it lives in a container image, and all its paths are the image's. */
    const char *image, *image_id;
    text_list variables; /* that the image sets */

    const char *c_program; /* gcc: the C driver */
    const char *ident;     /* gcc: what it writes into .comment */
    text_list flags;       /* gcc: what every call needs to use the machine's C library */
    const char *specs;     /* gcc: a specs file's text for linking, or NULL */
    text_list runtime;     /* gcc: its own shared libraries, where the machine lacks them */
    const char *libstdcxx; /* clang: the version of the gcc whose C++ library it uses */

    const char *bin;           /* cuda: where the real nvcc lives */
    const char *include, *lib; /* cuda and packages: CUDA's; torch: headers that it does not name */
    text_list libraries;       /* cuda: the packages of cuda.h whose content it has */
    text_list targets;         /* cuda: what it lists, which leaves out the a and f targets */

    const char *cuda;         /* torch: the CUDA that it was built for, or NULL */
    const char *python;       /* torch: the version of its Python */
    const char *cmake_prefix; /* torch: where find_package(Torch) finds it */
    text_list folders;        /* torch: all that its Python reads */
} toolchain;

extern const field toolchain_fields[];

/* What one build uses. `gcc` is the host compiler, of either kind. `torch` and `packages` may be
 * absent. */
typedef union {
    struct {
        toolchain gcc, cuda, torch, packages;
    };
    toolchain all[4];
} toolset;

extern const field toolset_fields[];

/* The kinds of host compiler. It ends with NULL. They share the axis `gcc`, on which "12" is gcc 12
 * and "clang18" is clang 18. */
extern const char *const compiler_kinds[];
const char *compiler_kind(const char *value);
const char *compiler_version(const char *value);
const char *compiler_value(arena *a, const char *kind, const char *version);

/* "g++" or "clang++". */
const char *compiler_cxx_name(const char *kind);

/* Whether a value of the torch axis names one of pip's: 2.5.1+cu124 or nightly. */
bool torch_is_from_pip(const char *value);

/* How many numbers name a series of gcc: 12, but 4.8. */
size_t toolchain_gcc_precision(const char *version);

typedef struct {
    const char *kind;
    const char *version; /* as on the axis: 13, 12.9 or latest */
    const char *path;    /* from the `toolchains` key, or NULL */
    const char *image;   /* likewise */
    const char *within;  /* the image in which another of the cell's toolchains lives, or NULL */
    const char *named_version; /* of that entry, which `latest` takes only if it is the newest */
    const char *cuda;          /* torch and packages: the exact version of the cell's toolkit */
    const char *python;        /* torch and packages: the version of Python, or NULL */
    text_list packages;
    text_list pip;           /* packages: requirements */
    const char *interpreter; /* packages: the Python that these are for, where it is torch's */
    const char *torch;       /* packages: the exact version of that torch */
    const char *index;       /* torch and packages: `toolchains.torch-index`, or NULL */
    bool no_install;         /* fail rather than install */
} toolchain_request;

extern const field toolchain_request_fields[];

#endif
