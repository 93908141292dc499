/* Programs of this machine that run in a container, whatever C library its image has. Each is
 * mounted together with its loader and its libraries, and started through that loader. No variable
 * is needed for this, so the programs that it starts in turn get the image's libraries. */
#ifndef CUSWEEP_TOOLCHAIN_CARRIED_H
#define CUSWEEP_TOOLCHAIN_CARRIED_H

#include "base/error.h"
#include "base/text.h"

#define CARRIED_SELF "cusweep"

/* Adds the engine's option that shows the machine's path `from` at `to`. */
void carried_mount(arena *a, text_list *mounts, const char *from, const char *to, bool writable);

/* Adds the options that bring `program` along as `name`. It must be dynamically linked. */
bool carried_bring(arena *a, text_list *mounts, const char *name, const char *program, error *err);

/* The words that start it in the container. */
text_list carried_words(arena *a, const char *name);

#endif
