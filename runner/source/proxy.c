#include "source/proxy.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "source/library.h"
#include "source/url.h"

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
