/* Tables of kernels, by their digests. Each is stored as what it changes in an earlier one. */
#ifndef CUSWEEP_STORE_KERNELS_H
#define CUSWEEP_STORE_KERNELS_H

#include "store/store.h"

/* `cell_id` tells which table it is likely to resemble. */
bool store_add_kernels(const char **digest, arena *a, store *s, const char *cell_id,
                       const char *table, error *err);

/* `*table` is NULL where there is no such table. */
bool store_read_kernels(const char **table, arena *a, store *s, const char *digest, error *err);

/* Sets `heavier` in each of the cells, from its own table and the one in `was`. */
bool store_weigh_kernels(const run_cells *cells, arena *a, store *s, error *err);

#endif
