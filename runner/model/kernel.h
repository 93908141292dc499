/* What the compiler made of a kernel. */
#ifndef CUSWEEP_MODEL_KERNEL_H
#define CUSWEEP_MODEL_KERNEL_H

#include "base/document.h"

enum {
    SPILL_UNKNOWN = -1,
    KERNEL_TABLE_MAX_BYTES = 256 << 20
};

typedef struct {
    const char *name, *target;
    long registers;
    long spill_bytes; /* that its instructions store, or SPILL_UNKNOWN */
    long stack_bytes, shared_bytes, code_bytes;
    long threads; /* of a block, where its launch bounds tell; else 0 */
} kernel;

typedef struct {
    kernel *items;
    size_t count;
} kernel_list;

/* A table: a line for each kernel, sorted and without repeats, so that equal builds give equal
 * text. */
const char *kernels_to_table(arena *a, const kernel_list *all);
kernel_list kernels_from_table(arena *a, const char *table);

/* The share of a multiprocessor's warps that the kernel's registers and shared memory leave room
 * for, in percent. */
long kernel_occupancy(const kernel *k);

/* A new reference; null for NULL. */
json_t *kernel_to_json(const kernel *k);

#endif
