#include "source/login.h"

#include <string.h>
#include <strings.h>

#include "source/source.h"
#include "source/url.h"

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
