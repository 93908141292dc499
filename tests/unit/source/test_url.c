#include "base/text.h"
#include "source/https.h"
#include "source/url.h"
#include "unit.h"

static void credentials_are_removed(UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"https://ada:secret@example.org:8443/a.git", "https://example.org:8443/a.git"},
        {"https://token@example.org/a", "https://example.org/a"},
        {"https://ada:se@cret@example.org/a", "https://example.org/a"},
        {"https://ada:se/cret@example.org/a", "https://example.org/a"},
        {"https://example.org:8443/@ada/a", "https://example.org:8443/@ada/a"},
        {"ssh://git:secret@example.org/a", "ssh://git@example.org/a"},
        {"ssh://git@example.org/a", "ssh://git@example.org/a"},
        {"git@example.org:a.git", "git@example.org:a.git"},
        {"/home/a@b/c", "/home/a@b/c"},
    };
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(url_public(a, cases[i][0]), cases[i][1]);
    }
    const char *url = "https://ada:top%21secret@example.org/a";
    assert_string_equal(url_scrub(a, text_format(a, "bad %s, or top!secret", url), url),
                        "bad https://example.org/a, or ***");
}

static void relative_urls_stay_on_their_host(UNUSED_STATE)
{
    static const char *const cases[][3] = {
        {"https://a:b@example.org/team/top.git", "../lib.git",
         "https://a:b@example.org/team/lib.git"},
        {"https://example.org/team/top/", "../../other/lib", "https://example.org/other/lib"},
        {"https://example.org/top", "./lib", "https://example.org/top/lib"},
        {"https://example.org/top", "../../example.com/lib", NULL},
        {"git@example.org:team/top.git", "../../other/lib", "git@example.org:other/lib"},
        {"/srv/top", "../lib", "/srv/lib"},
        {"/srv/top", "https://example.org/lib", "https://example.org/lib"},
    };
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(text_equal(url_resolve(a, cases[i][0], cases[i][1]), cases[i][2]));
    }
}

static const char *or_dash(const char *text)
{
    return text ? text : "-";
}

static void urls_are_taken_apart(UNUSED_STATE)
{
    static const char *const cases[][3] = {
        {"HTTPS://Example.org/a", "https - - example.org - /a", "example.org:443"},
        {"https://ada:a%2Fb@example.org:8443/a", "https ada a/b example.org 8443 /a",
         "example.org:8443"},
        {"https://example.org@example.com/a", "https example.org - example.com - /a",
         "example.com:443"},
        {"ssh://git@[::1]:22/a%20b", "ssh git - ::1 22 /a b", "::1:443"},
        {"git@example.org:team/a:b", "ssh git - example.org - team/a:b", "example.org:443"},
        {"[git@example.org:22]:a", "ssh git - example.org 22 a", "example.org:443"},
        {"git@[::1]:a", "ssh git - ::1 - a", "::1:443"},
        {"[::1]:a", "ssh - - ::1 - a", "::1:443"},
        {"/srv/a:b", "file - -  - /srv/a:b", "-"},
    };
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        url_parts p = url_split(a, cases[i][0]);
        assert_string_equal(text_format(a, "%s %s %s %s %s %s", p.scheme, or_dash(p.user),
                                        or_dash(p.password), p.host, or_dash(p.port), p.path),
                            cases[i][1]);
        assert_string_equal(or_dash(url_site(a, cases[i][0])), cases[i][2]);
    }
}

static void no_proxy_names_hosts_domains_and_networks(UNUSED_STATE)
{
    static const struct {
        const char *list, *host;
        bool bypassed;
    } cases[] = {
        {"", "example.org", false},
        {"*", "example.org", true},
        {"localhost, Example.org", "git.example.org", true},
        {".example.org", "example.org", true},
        {"*.example.org", "git.example.org", true},
        {"ample.org", "example.org", false},
        {"example.org:443", "example.org", true},
        {"example.org:80", "example.org", false},
        {"192.0.2.0/25", "192.0.2.127", true},
        {"192.0.2.0/25", "192.0.2.128", false},
        {"2001:db8::/32", "2001:db8::1", true},
        {"2001:db8::2", "2001:db8::1", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(proxy_is_bypassed(cases[i].list, cases[i].host, "443"), cases[i].bypassed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(credentials_are_removed),
        cmocka_unit_test(relative_urls_stay_on_their_host),
        cmocka_unit_test(urls_are_taken_apart),
        cmocka_unit_test(no_proxy_names_hosts_domains_and_networks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
