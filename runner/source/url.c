#include "source/url.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

enum {
    SHORTEST_SECRET = 4 /* blanking less would garble a message and hide nothing */
};

static char *unescaped(arena *a, const char *text)
{
    char *plain = text_copy(a, text);
    char *out = plain;
    for (; *text; text++) {
        if (text[0] == '%' && isxdigit((unsigned char)text[1]) &&
            isxdigit((unsigned char)text[2])) {
            *out++ = (char)strtol((const char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        } else {
            *out++ = *text;
        }
    }
    *out = '\0';
    return plain;
}

const char *url_local_path(arena *a, const char *url)
{
    if (text_starts(url, "file://")) {
        const char *path = strchr(url + strlen("file://"), '/');
        return unescaped(a, path ? path : "/");
    }
    return url[strcspn(url, ":/")] == ':' ? NULL : url;
}

/* What follows "scheme://", or NULL. */
static const char *authority_of(const char *url)
{
    const char *colon = url + strcspn(url, ":/");
    return text_starts(colon, "://") ? colon + strlen("://") : NULL;
}

bool url_needs_escapes(const char *url)
{
    const char *authority = authority_of(url);
    if (!authority || *authority == '[') {
        return false;
    }
    size_t size = strcspn(authority, "/?#");
    const char *colon = memchr(authority, ':', size);
    return colon && !memchr(authority, '@', size) && strchr(authority + size, '@') &&
           colon + 1 + strspn(colon + 1, "0123456789") != authority + size;
}

/* The "@" that ends the credentials, or NULL. */
static const char *credentials_end(const char *url)
{
    const char *authority = authority_of(url);
    if (!authority) {
        return NULL;
    }
    return url_needs_escapes(url) ? strrchr(authority, '@')
                                  : memrchr(authority, '@', strcspn(authority, "/"));
}

static char *lowered(arena *a, const char *text, size_t size)
{
    char *lower = text_slice(a, text, size);
    for (char *at = lower; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    return lower;
}

/* [user[:password]@]host[:port], where an IPv6 address has brackets. */
static void split_authority(url_parts *out, arena *a, const char *text)
{
    const char *at = strrchr(text, '@');
    if (at) {
        char *user = text_slice(a, text, (size_t)(at - text));
        char *colon = strchr(user, ':');
        out->password = colon ? unescaped(a, colon + 1) : NULL;
        out->user = unescaped(a, text_slice(a, user, strcspn(user, ":")));
        text = at + 1;
    }
    bool bracketed = *text == '[';
    size_t size = strcspn(text + bracketed, bracketed ? "]" : ":");
    const char *port = strchr(text + bracketed + size, ':');
    out->host = lowered(a, text + bracketed, size);
    out->port = port && port[1] ? port + 1 : NULL;
}

/* user@host:path, user@[::1]:path, or [user@host:port]:path. */
static void split_scp(url_parts *out, arena *a, const char *url)
{
    const char *closing = url[strcspn(url, "[:")] == '[' ? strstr(url, "]:") : NULL;
    const char *colon = closing ? closing + 1 : strchr(url, ':');
    const char *authority = text_slice(a, url, (size_t)(colon - url));
    bool wrapped = closing && *url == '[' && strchr(authority, ':') == strrchr(authority, ':');
    split_authority(out, a, wrapped ? text_slice(a, url + 1, strlen(authority) - 2) : authority);
    out->path = colon + 1;
}

url_parts url_split(arena *a, const char *url)
{
    url_parts parts = {.scheme = "file", .host = "", .path = url_local_path(a, url)};
    const char *authority = authority_of(url);
    if (parts.path) {
        return parts;
    }
    parts.scheme = authority ? lowered(a, url, strcspn(url, ":")) : "ssh";
    if (authority) {
        size_t size = strcspn(authority, "/");
        split_authority(&parts, a, text_slice(a, authority, size));
        parts.path = unescaped(a, authority + size);
    } else {
        split_scp(&parts, a, url);
    }
    return parts;
}

const char *url_site(arena *a, const char *url)
{
    url_parts parts = url_split(a, url_public(a, url));
    bool has_port = parts.port && text_equal(parts.scheme, "https");
    return *parts.host ? text_format(a, "%s:%s", parts.host, has_port ? parts.port : "443") : NULL;
}

const char *url_public(arena *a, const char *url)
{
    const char *authority = authority_of(url);
    const char *end = credentials_end(url);
    if (!end) {
        return text_copy(a, url);
    }
    bool keeps_user = memmem(url, (size_t)(authority - url), "ssh", strlen("ssh")) != NULL;
    size_t kept = (size_t)(authority - url) + (keeps_user ? strcspn(authority, ":@") : 0);
    return text_format(a, "%.*s%s", (int)kept, url, keeps_user ? end : end + 1);
}

const char *url_blank(arena *a, const char *message, const char *secret)
{
    return strlen(secret) < SHORTEST_SECRET ? message : text_replace(a, message, secret, "***");
}

const char *url_scrub(arena *a, const char *message, const char *url)
{
    const char *end = credentials_end(url);
    if (!end) {
        return message;
    }
    const char *authority = authority_of(url);
    const char *both = text_slice(a, authority, (size_t)(end - authority));
    message = text_replace(a, message, url, url_public(a, url));
    text_list secrets = text_split(a, both, ":");
    for (size_t i = 0; i < secrets.count; i++) {
        message = url_blank(a, message, secrets.items[i]);
        message = url_blank(a, message, unescaped(a, secrets.items[i]));
    }
    return message;
}

const char *url_resolve(arena *a, const char *parent, const char *url)
{
    if (!text_starts(url, "./") && !text_starts(url, "../")) {
        return url;
    }
    const char *local = url_local_path(a, parent);
    if (local) {
        return path_absolute(a, local, url);
    }
    const char *authority = authority_of(parent);
    const char *path = authority ? authority + strcspn(authority, "/") : strchr(parent, ':') + 1;
    text_list parts = text_split(a, text_format(a, "%s/%s", path, url), "/");
    size_t kept = 0;
    for (size_t i = 0; i < parts.count; i++) {
        if (text_equal(parts.items[i], "..")) {
            if (kept-- == 0) {
                return NULL;
            }
        } else if (!text_equal(parts.items[i], ".")) {
            parts.items[kept++] = parts.items[i];
        }
    }
    parts.count = kept;
    return text_format(a, "%.*s%s%s", (int)(path - parent), parent,
                       authority || *path == '/' ? "/" : "", text_list_join(a, &parts, "/"));
}
