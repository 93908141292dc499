/* Git's URLs: scheme://user:password@host/path, user@host:path, and local paths. */
#ifndef CUSWEEP_SOURCE_URL_H
#define CUSWEEP_SOURCE_URL_H

#include <stdbool.h>

#include "base/arena.h"

/* The path of a local URL, file:// too; NULL for a remote one. */
const char *url_local_path(arena *a, const char *url);

typedef struct {
    const char *scheme; /* in lower case; "ssh" for user@host:path, and "file" for a path */
    const char *user, *password, *port; /* decoded; NULL when absent */
    const char *host;                   /* in lower case, without brackets */
    const char *path;
} url_parts;

url_parts url_split(arena *a, const char *url);

/* "host:port" of the HTTPS server that belongs to a URL of any scheme; NULL for a local one. */
const char *url_site(arena *a, const char *url);

/* Without its credentials. The user name of an SSH URL is not secret, and stays. */
const char *url_public(arena *a, const char *url);

/* Whether its credentials hold a character that would be taken for the end of the host. */
bool url_needs_escapes(const char *url);

/* `message` with stars for `secret`. */
const char *url_blank(arena *a, const char *message, const char *secret);

/* `message` without the credentials of `url`. */
const char *url_scrub(arena *a, const char *message, const char *url);

/* A submodule's URL, where "./" and "../" start from its parent's. NULL when they climb past the
 * host, which would hand the parent's credentials to another. */
const char *url_resolve(arena *a, const char *parent, const char *url);

#endif
