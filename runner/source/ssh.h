/* Fetching through the user's own ssh program. libgit2's built-in client reads no ~/.ssh/config,
 * overlooks revoked host keys, and with libssh2 1.10 cannot use RSA keys on today's servers. */
#ifndef CUSWEEP_SOURCE_SSH_H
#define CUSWEEP_SOURCE_SSH_H

#include <git2.h>

#include "base/arena.h"

typedef struct ssh_session ssh_session;

/* NULL for a URL of another scheme. The program is not reaped, so this is for a process that ends
 * after its fetch. */
ssh_session *ssh_begin(arena *a, const char *url);

/* For libgit2's callback `transport`. */
int ssh_transport(git_transport **out, git_remote *owner, ssh_session *s);

/* What the program and the server complained of, and what to do; or NULL. */
const char *ssh_complaint(const ssh_session *s);

#endif
