/* The proxy variables, which libgit2 reads more narrowly than git and curl do. */
#ifndef CUSWEEP_SOURCE_PROXY_H
#define CUSWEEP_SOURCE_PROXY_H

#include "base/arena.h"
#include "base/error.h"

/* Rewrites this process's variables so that libgit2 does what git would for `url`. */
bool proxy_prepare(arena *a, const char *url, error *err);

/* Whether an entry of a no_proxy list covers the host: as its name, domain, address or network. */
bool proxy_is_bypassed(const char *list, const char *host, const char *port);

/* The proxy that proxy_prepare chose, with its credentials; or NULL. */
const char *proxy_chosen(void);

#endif
