/* Podman or Docker: which one is here, and what it knows of an image. Nothing is ever pulled. */
#ifndef CUSWEEP_CONTAINER_ENGINE_H
#define CUSWEEP_CONTAINER_ENGINE_H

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

#define CARRIED_SELF "cusweep"

/* Adds the engine's option that shows the machine's path `from` at `to`. */
void carried_mount(arena *a, text_list *mounts, const char *from, const char *to, bool writable);

/* Adds the options that bring `program` along as `name`. It must be dynamically linked. */
bool carried_bring(arena *a, text_list *mounts, const char *name, const char *program, error *err);

/* The words that start it in the container. */
text_list carried_words(arena *a, const char *name);

#endif
