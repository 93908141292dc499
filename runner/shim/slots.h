/* Compile slots, shared by all builds of a sweep. A slot is a lock on a file, so that death
 * releases it. A compile that is expected to need more than its share of memory takes several.
 *
 * A build cannot reach these files. Its compiles ask at a socket that its supervisor
 * serves, so the time for which a build holds a slot always counts towards its own time-out. */
#ifndef CUSWEEP_SHIM_SLOTS_H
#define CUSWEEP_SHIM_SLOTS_H

#include "sandbox/workspace.h"

enum {
    SLOTS_RETRY_MS = 4
};

/* The weight at which compilers of this size fit into the memory together. */
long slots_weight(long count, long memory_kb, long compiler_kb);

/* Waits for the slots of one compile and holds them until the arena is freed. Where that workspace
 * has no such socket, it returns at once. */
void slots_ask(arena *a, const char *folder);

/* Whether one more compile could start now. */
bool slots_have_spare(const slots *pool);

typedef struct slot_server slot_server;

/* It is open until the arena is freed. NULL for a pool without slots, and where no socket can be
 * made: that must not stop the build. The functions below accept NULL. */
slot_server *slot_server_open(arena *a, const slots *pool, const char *folder);

/* Becomes readable when there is something to serve; or -1. */
int slot_server_descriptor(const slot_server *d);

/* Takes slots back and hands them out, without blocking. True when a compile is left waiting: it
 * is then to be called again after SLOTS_RETRY_MS. */
bool slot_server_serve(slot_server *d);

/* Whether other builds keep a compile of this one waiting, while none of its others runs. */
bool slot_server_starved(const slot_server *d);

#endif
