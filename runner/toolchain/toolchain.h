/* Toolchains: named in the matrix file, found on the machine or in an image, or installed from
 * conda-forge. Everything here may block, so a sweep calls it in child processes. */
#ifndef CUSWEEP_TOOLCHAIN_TOOLCHAIN_H
#define CUSWEEP_TOOLCHAIN_TOOLCHAIN_H

#include "matrix/matrix.h"

/* Finds or installs it. What an installer prints goes to standard error. Safe when several
 * processes ask at once, and after one was killed half-way. */
bool toolchain_provide(toolchain *out, arena *a, const toolchain_request *request, error *err);

/* What the user can do about a request that was not met. */
const char *toolchain_remedy(arena *a, const toolchain_request *request);

typedef struct {
    toolchain *items;
    size_t count;
} toolchain_list;

/* The gcc or cuda of the machine, or any kind that cusweep installed; oldest first, and without
 * fingerprints. */
toolchain_list toolchain_on_machine(arena *a, const char *kind);
toolchain_list toolchain_installed(arena *a);

/* The versions of `kind` on offer, oldest first: gcc majors, or minors of the others. With
 * `series`, only the newest in that series or, for "latest", of all. Installs nothing.
 * `notes` gets a line when conda-forge could not be asked. */
text_list toolchain_offer(arena *a, const matrix_pins *pins, const char *kind, const char *series,
                          text_list *notes);

#define INSIDE_FIND "find"

/* The part of that which runs in the container. Returns the toolchain, or NULL. */
const json_t *image_find(arena *a, const json_t *question, error *err);

#endif
