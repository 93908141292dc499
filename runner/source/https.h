/* Which server gets which credentials, and through which proxy. */
#ifndef CUSWEEP_SOURCE_HTTPS_H
#define CUSWEEP_SOURCE_HTTPS_H

#include <git2.h>

#include "base/arena.h"
#include "base/error.h"

/* The proxy variables, which libgit2 reads more narrowly than git and curl do. */

/* Rewrites this process's variables so that libgit2 does what git would for `url`. */
bool proxy_prepare(arena *a, const char *url, error *err);

/* Whether an entry of a no_proxy list covers the host: as its name, domain, address or network. */
bool proxy_is_bypassed(const char *list, const char *host, const char *port);

/* The proxy that proxy_prepare chose, with its credentials; or NULL. */
const char *proxy_chosen(void);

typedef struct {
    const char *text; /* TOKEN or USER:TOKEN; or NULL */
    const char *site; /* the only one that may get it, as url_site has it; or NULL */
} token;

typedef struct {
    arena *a;
    token offered;
    const char *user, *password; /* for HTTPS; or NULL */
    const char *host;            /* that may get them */
    const char *connected;       /* the host whose certificate was checked last */
    bool from_token, given;

    const char *refusal; /* why a callback stopped the fetch, and what to do */
} login;

/* Returns the URL to connect to: for HTTPS it has lost its credentials to `out`. */
const char *login_begin(login *out, arena *a, const char *url, token offered);

/* For libgit2's callbacks `credentials` and `certificate_check`. */
int login_offer(git_credential **out, login *l, unsigned allowed);
int login_check(login *l, const char *host);

/* `message` without the password or token. */
const char *login_scrub(const login *l, const char *message);

#endif
