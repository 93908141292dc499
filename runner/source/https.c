#include "source/https.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "source/library.h"
#include "source/source.h"
#include "source/url.h"

/* Decides, for one connection, which server gets which credentials. */

/* GitHub wants this name with an app's token. For personal tokens any name will do. */
#define TOKEN_USER "x-access-token"

const char *login_begin(login *out, arena *a, const char *url, token offered)
{
    url_parts parts = url_split(a, url);
    *out = (login){.a = a, .offered = offered, .host = parts.host};
    if (!text_equal(parts.scheme, "https")) {
        return url;
    }
    out->user = parts.user;
    out->password = parts.password ? parts.password : "";
    if (!parts.password && offered.text && text_equal(url_site(a, url), offered.site)) {
        const char *colon = strchr(offered.text, ':');
        out->user = colon        ? text_slice(a, offered.text, (size_t)(colon - offered.text))
                    : parts.user ? parts.user
                                 : TOKEN_USER;
        out->password = colon ? colon + 1 : offered.text;
        out->from_token = true;
    }
    return url_public(a, url);
}

static int refuse(login *l, const char *why)
{
    l->refusal = why;
    return GIT_EAUTH;
}

static int refuse_redirect(login *l)
{
    return refuse(l, text_format(l->a,
                                 "it redirects to %s, and credentials go to %s only; if the "
                                 "repository has moved, write its new URL",
                                 l->connected, l->host));
}

static const char *why_none(const login *l)
{
    if (!l->offered.text) {
        return "the server wants credentials; check the URL, and put a token in "
               "the variable " SOURCE_TOKEN_VARIABLE;
    }
    if (!l->connected) {
        return "the server wants credentials, and " SOURCE_TOKEN_VARIABLE
               " is never sent unencrypted; use an https URL";
    }
    return text_format(l->a,
                       "the server wants credentials, and " SOURCE_TOKEN_VARIABLE
                       " goes only to the source's own host (%s); clone it with git, and name "
                       "that folder",
                       l->offered.site ? l->offered.site : "it has none");
}

/* libgit2 asks again after each refusal, and may name the first URL even after a redirect. */
int login_offer(git_credential **out, login *l, unsigned allowed)
{
    if (!l->user || !l->connected) {
        return refuse(l, why_none(l));
    }
    if (strcasecmp(l->connected, l->host) != 0) {
        return refuse_redirect(l);
    }
    if (l->given || !(allowed & GIT_CREDENTIAL_USERPASS_PLAINTEXT)) {
        return refuse(l, text_format(l->a,
                                     "the server wants credentials, and refused those given in %s; "
                                     "check that they are current, and may read this repository",
                                     l->from_token ? SOURCE_TOKEN_VARIABLE : "the URL"));
    }
    l->given = true;
    return git_credential_userpass_plaintext_new(out, l->user, l->password);
}

int login_check(login *l, const char *host)
{
    l->connected = text_copy(l->a, host);
    /* libgit2 keeps credentials across a redirect, and would send them again unasked. */
    return l->given && strcasecmp(host, l->host) != 0 ? refuse_redirect(l) : GIT_PASSTHROUGH;
}

const char *login_scrub(const login *l, const char *message)
{
    const char *secret = l->offered.text;
    const char *colon = secret ? strchr(secret, ':') : NULL;
    return secret ? url_blank(l->a, message, colon ? colon + 1 : secret) : message;
}

/* The first of these that is set counts, even when it is empty. */
static const char *first_set(arena *a, const char *const *names)
{
    while (names[1] && !getenv(*names)) {
        names++;
    }
    return text_trim(a, variable(*names) ? variable(*names) : "");
}

static bool is_in_network(arena *a, const char *host, const char *entry)
{
    int family = strchr(host, ':') ? AF_INET6 : AF_INET;
    unsigned char address[sizeof(struct in6_addr)] = {0};
    unsigned char network[sizeof address] = {0};
    const char *slash = strchr(entry, '/');
    long bits = slash ? strtol(slash + 1, NULL, 10) : (long)sizeof address * 8;
    bool inside = inet_pton(family, host, address) == 1 &&
                  inet_pton(family, text_slice(a, entry, strcspn(entry, "/")), network) == 1;
    for (long i = 0; inside && i < bits && i < (long)sizeof address * 8; i++) {
        inside = !((address[i / 8] ^ network[i / 8]) & (0x80 >> (i % 8)));
    }
    return inside;
}

static bool is_in_domain(const char *host, const char *entry)
{
    const char *domain = entry + strspn(entry, "*.");
    if (strlen(host) < strlen(domain)) {
        return false;
    }
    const char *end = host + strlen(host) - strlen(domain);
    return strcasecmp(end, domain) == 0 && (end == host || end[-1] == '.');
}

bool proxy_is_bypassed(const char *list, const char *host, const char *port)
{
    SCOPED_ARENA(a);
    text_list entries = text_split(a, list, ", \t");
    const char *with_port = text_format(a, "%s:%s", host, port);
    for (size_t i = 0; i < entries.count; i++) {
        const char *entry = entries.items[i];
        if (text_equal(entry, "*") || is_in_domain(host, entry) || is_in_domain(with_port, entry) ||
            is_in_network(a, host, entry)) {
            return true;
        }
    }
    return false;
}

bool proxy_prepare(arena *a, const char *url, error *err)
{
    static const char *const proxies[] = {"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY",
                                          NULL};
    static const char *const exceptions[] = {"no_proxy", "NO_PROXY", NULL};
    const char *proxy = first_set(a, proxies);
    url_parts server = url_split(a, url);
    if (!text_starts(server.scheme, "http")) {
        return true;
    }
    /* libgit2 takes an empty value for a URL, and sends plain HTTP past any proxy. */
    unsetenv("http_proxy");
    unsetenv("HTTP_PROXY");
    unsetenv("https_proxy");
    unsetenv("HTTPS_PROXY");
    if (!*proxy || proxy_is_bypassed(first_set(a, exceptions), server.host,
                                     server.port ? server.port : "443")) {
        return true;
    }
    proxy = strstr(proxy, "://") ? proxy : text_format(a, "http://%s", proxy);
    if (text_equal(server.scheme, "https") && !text_starts(url_split(a, proxy).scheme, "http")) {
        return error_set(err, STATUS_NO_ANSWER,
                         "the proxy %s is no HTTP proxy; name one in https_proxy, or clone with "
                         "git and name that folder",
                         url_public(a, proxy));
    }
    return setenv("https_proxy", proxy, 1) == 0 || error_system(err, "cannot set https_proxy");
}

const char *proxy_chosen(void)
{
    return variable("https_proxy");
}
