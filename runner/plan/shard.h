/* --shard K/N: the parts of a matrix. */
#ifndef CUSWEEP_PLAN_SHARD_H
#define CUSWEEP_PLAN_SHARD_H

#include "matrix/matrix.h"

typedef struct {
    long number, count; /* 1 of 1 without the option */
} shard;

/* `text` may be NULL. */
bool shard_parse(shard *out, const char *text, error *err);

/* For each cell, the rank of its group: the selected cells that differ only in target. The largest
 * comes first. Group R is in shard R mod N + 1. */
size_t *shard_groups(size_t *count, arena *a, const grid *g);

/* Keeps selected only the cells of this part. */
void shard_select(grid *g, shard part);

#endif
