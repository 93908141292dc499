/* Compile slots, shared by all builds of a sweep. A slot is a lock on a file, so that death
 * releases it. A compile that is expected to need more than its share of memory takes several.
 *
 * A build cannot reach these files. Its compiles ask at a desk, a socket that its supervisor
 * serves, so the time for which a build holds a slot always counts towards its own time-out. */
#ifndef CUSWEEP_BUILD_SLOTS_H
#define CUSWEEP_BUILD_SLOTS_H

#include <stdbool.h>

#include "base/arena.h"

typedef struct {
    const char *folder;
    long count;
    long weight; /* how many one compile takes */
} slots;

enum {
    SLOTS_RETRY_MS = 4
};

/* The weight at which compilers of this size fit into the memory together. */
long slots_weight(long count, long memory_kb, long compiler_kb);

/* Waits for the slots of one compile and holds them until the arena is freed. Where `workspace`
 * has no desk, it returns at once. */
void slots_ask(arena *a, const char *workspace);

typedef struct desk desk;

/* It is open until the arena is freed. NULL for a pool without slots, and where no socket can be
 * made: that must not stop the build. The functions below accept NULL. */
desk *desk_open(arena *a, const slots *pool, const char *workspace);

/* Becomes readable when there is something to serve; or -1. */
int desk_descriptor(const desk *d);

/* Takes slots back and hands them out, without blocking. True when a compile is left waiting: it
 * is then to be called again after SLOTS_RETRY_MS. */
bool desk_serve(desk *d);

/* Whether other builds keep a compile of this one waiting, while none of its others runs. */
bool desk_starved(const desk *d);

#endif
