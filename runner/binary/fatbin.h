/* The containers in which nvcc packs device code. Toolkits without cuobjdump are common, so they
 * are read here; the tests compare this reader with cuobjdump. */
#ifndef CUSWEEP_BINARY_FATBIN_H
#define CUSWEEP_BINARY_FATBIN_H

#include "binary/binary.h"

bool fatbin_starts(const char *data, size_t size);

/* Adds the images of all the containers that follow each other in `data`. */
void fatbin_read(image_list *out, arena *a, const char *data, size_t size, bool relocatable);

/* A cubin, or PTX text, on its own. The target is NULL where `data` is not one. */
image fatbin_read_cubin(arena *a, const char *data, size_t size, bool relocatable);
image fatbin_read_ptx(arena *a, const char *data, size_t size, bool relocatable);

#endif
