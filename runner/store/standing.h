/* Whether a stored verdict still stands: this proof gave it, and all that its build read is
 * unchanged. The source's files, the recipe and the toolchains are for the caller to compare. */
#ifndef CUSWEEP_STORE_STANDING_H
#define CUSWEEP_STORE_STANDING_H

#include "store/store.h"
#include "toolchain/reading.h"

/* It remembers what it has looked at, so it serves one sweep or one gate. */
typedef struct {
    store *store;
    const char *git; /* of the source, as source/identity.h has it */
    present *machine;
    text_map *changes; /* by reading */
} standing;

standing *standing_new(arena *a, store *s, const source *at);

/* What has changed since the cell was decided; NULL when nothing has. It lasts as long as
 * `now`. */
const char *standing_change(standing *now, const run_cell *c);

/* Keeps a reading, and sets `*digest` to its name. */
bool standing_keep(const char **digest, arena *a, store *s, json_t *reading, error *err);

#endif
