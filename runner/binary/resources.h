/* What each kernel of a cubin takes of the GPU. The tests compare it with cuobjdump and ptxas. */
#ifndef CUSWEEP_BINARY_RESOURCES_H
#define CUSWEEP_BINARY_RESOURCES_H

#include <gelf.h>

#include "model/kernel.h"

/* For the kernels with these mangled names. They have no target yet. */
kernel_list resources_read(arena *a, Elf *cubin, unsigned gpu, const text_list *names);

#endif
