/* conda-forge, through micromamba, mamba or conda. */
#ifndef CUSWEEP_TOOLCHAIN_CONDA_H
#define CUSWEEP_TOOLCHAIN_CONDA_H

#include "base/error.h"
#include "base/text.h"

typedef struct {
    text_list packages;
    text_list wishes;   /* more packages, left out where they cannot be had */
    const char *driver; /* the CUDA version that the solver takes the driver to have, or NULL */
    long space_gb;      /* that must be free, for the packages and the installer's cache */
    bool wary;          /* the installer is to check the content of its cache */

    /* Adds to the new prefix what conda-forge does not bring; or NULL. With it there may be no
     * packages. */
    bool (*complete)(const char *prefix, const void *context, error *err);
    const void *context;
} conda_order;

typedef struct {
    const char *version, *build;
} conda_package;

typedef struct {
    conda_package *items;
    size_t count;
} conda_packages;

/* The first of micromamba, mamba and conda on PATH, or NULL. */
const char *conda_program(arena *a);

/* Every build of a package. */
bool conda_search(conda_packages *out, arena *a, const char *name, error *err);

/* True only when the solver says that the order cannot be met; not when it could not be asked. */
bool conda_refuses(const conda_order *order);

/* Writes what the installer prints to standard error. */
bool conda_create(const char *prefix, const conda_order *order, error *err);

/* The packages that an error of conda_create says the channel does not know. */
text_list conda_names_lacked(arena *a, const char *said);

/* The name of the package that has this kind of toolchain for this machine. */
const char *conda_package_of(arena *a, const char *kind);

/* The order for a version of gcc, clang or cuda. */
conda_order conda_order_for(arena *a, const char *kind, const char *version);

#endif
