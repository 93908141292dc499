/* Podman or Docker: which one is here, and what it knows of an image. Nothing is ever pulled. */
#ifndef CUSWEEP_TOOLCHAIN_ENGINE_H
#define CUSWEEP_TOOLCHAIN_ENGINE_H

#include "base/error.h"
#include "model/toolchain.h"

/* The program that $CUSWEEP_ENGINE names, else the first of podman and docker on PATH; or NULL. */
const char *engine_find(arena *a, error *err);

/* Sets the `image`, `image_id` and `variables` of `out`. */
bool engine_inspect(toolchain *out, arena *a, const char *name, error *err);

/* The container's user whose files are this user's outside it, as UID:GID; or NULL. */
const char *engine_user(arena *a, const char *engine, error *err);

/* Ends a container and removes it. It may be gone already. */
void engine_remove(const char *engine, const char *container_name);

/* The last line of what an engine printed, which is its reason. */
const char *engine_reason(arena *a, const char *output);

#endif
