/* A state folder that several machines can reach. */
#ifndef CUSWEEP_STORE_SHARING_H
#define CUSWEEP_STORE_SHARING_H

#include "base/arena.h"
#include "base/error.h"

/* Whether the folder may be on NFS or a file system like it, where machines share no memory, cache
 * what they have seen, and may not see each other's locks: on any that is not known to be local. */
bool sharing_is_networked(const char *folder);

/* Makes this host the one that writes, until the arena is freed. It does nothing where no other
 * host can be writing. The caller must hold `lock`, the folder's lock for this host. While another
 * host has the lease, it fails with EWOULDBLOCK, and the text "a run on HOST". That of a host that
 * died is waited out. */
bool sharing_take_lease(arena *a, const char *state, const char *lock, error *err);

/* Whether another host seems to have the lease now. */
bool sharing_is_leased_away(const char *state);

#endif
