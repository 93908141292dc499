/* Decides, for one connection, which server gets which credentials. */
#ifndef CUSWEEP_SOURCE_LOGIN_H
#define CUSWEEP_SOURCE_LOGIN_H

#include <git2.h>
#include <stdbool.h>

#include "base/arena.h"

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
