/* Toolchains that live in a container image. */
#ifndef CUSWEEP_TOOLCHAIN_IMAGE_H
#define CUSWEEP_TOOLCHAIN_IMAGE_H

#include "base/error.h"
#include "model/toolchain.h"

#define INSIDE_FIND "find"

/* Meets a request that has `image` or `within`. What an image holds is asked only once. */
bool image_provide(toolchain *out, arena *a, const toolchain_request *request, error *err);

/* The part of that which runs in the container. Returns the toolchain, or NULL. */
const json_t *image_find(arena *a, const json_t *question, error *err);

#endif
