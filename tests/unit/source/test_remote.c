/* Fetching, from server.py on this machine. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "source/source.h"
#include "stage.h"

typedef struct {
    pid_t id;
    const char *address, *proxy; /* host:port */
    const char *url;             /* of "origin" */
} server;

static void stop_server(void *object)
{
    server *running = object;
    if (running->id > 0) {
        kill(running->id, SIGKILL);
        waitpid(running->id, NULL, 0);
    }
    running->id = 0;
}

static server *serve(const playground *s)
{
    static const char *const inherited[] = {"https_proxy",   "HTTPS_PROXY", "no_proxy",
                                            "NO_PROXY",      "all_proxy",   "ALL_PROXY",
                                            "GIT_SSL_CAINFO"};
    if (!path_find_program(s->a, "python3", NULL) || !path_find_program(s->a, "openssl", NULL)) {
        print_message("skipped: the test's server needs python3 and openssl\n");
        skip();
    }
    for (size_t i = 0; i < COUNT_OF(inherited); i++) {
        unsetenv(inherited[i]);
    }
    setenv("SSL_CERT_FILE", path_join(s->a, s->root, "certificate.pem"), 1);
    process_spec spec = {0};
    text_list_add_all(s->a, &spec.argv, "python3", PROJECT_DIR "/tests/unit/source/server.py",
                      s->root, NULL);
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    server *running = arena_alloc(s->a, 1, sizeof *running);
    running->id = process_start(&spec, ends[1]);
    arena_defer(s->a, stop_server, running);
    close(ends[1]);
    buffer line = {0};
    for (char c; read(ends[0], &c, 1) == 1 && c != '\n';) {
        buffer_add(s->a, &line, &c, 1);
    }
    close(ends[0]);
    text_list ports = text_split(s->a, buffer_text(&line), " ");
    assert_int_equal(ports.count, 3);
    running->address = text_format(s->a, "127.0.0.1:%s", ports.items[0]);
    running->proxy = text_format(s->a, "127.0.0.1:%s", ports.items[1]);
    running->url = text_format(s->a, "https://%s/origin", running->address);
    return running;
}

static const char *subject(const playground *s, const char *url, const char *ref)
{
    source pinned = resolved(s, (source_request){.url = url, .ref = ref});
    check_out(s, &pinned);
    assert_prints(s, "cat out/file", pinned.subject);
    return pinned.subject;
}

static void a_mirror_follows_its_remote(void **state)
{
    const playground *s = *state;
    const char *url = serve(s)->url;
    shell(s, "git -C origin branch topic v1; git -C origin tag nightly");
    source before = resolved(s, (source_request){.url = url});
    assert_string_equal(subject(s, url, "v1"), "one");
    assert_string_equal(subject(s, url, text_slice(s->a, before.commit, 9)), "two");
    shell(s,
          "cd origin; git reset -q --hard v1; commit . forced; git tag -f nightly; git tag -d v1\n"
          "git branch -D topic; git checkout -qb topic/new; commit . default");
    assert_string_equal(subject(s, url, NULL), "default");
    assert_prints(s, "git -C out tag; git -C out log -1 --format=%s nightly", "nightly\nforced");
    assert_string_equal(subject(s, url, "main"), "forced");
    assert_contains(refused(s, (source_request){.url = url, .ref = "v1"}, STATUS_USAGE), "\"v1\"");
    assert_contains(refused(s, (source_request){.url = url, .ref = "topic/nwe"}, STATUS_USAGE),
                    "did you mean \"topic/new\"?");
    check_out(s, &before);
    assert_prints(s, "cat out/file; git -C out describe --tags", "two\nnightly");
}

static void only_what_is_new_is_fetched(void **state)
{
    const playground *s = *state;
    const char *url = serve(s)->url;
    subject(s, url, NULL);
    shell(s, "rm requests");
    subject(s, url, NULL);
    assert_prints(s, "cut -d' ' -f1 requests", "GET");
    shell(s, "commit origin three");
    assert_string_equal(subject(s, url, NULL), "three");
    assert_prints(s, "git -C state/mirrors/*.git count-objects -v | grep in-pack", "in-pack: 10");
}

static void commits_on_no_branch_are_fetched(void **state)
{
    const playground *s = *state;
    const char *url = serve(s)->url;
    const char *id = shell(s, "cd origin; git checkout -q --detach; commit . seven\n"
                              "git update-ref refs/pull/7/head HEAD; commit . eight\n"
                              "git update-ref refs/pull/8/head HEAD; git rev-parse HEAD\n"
                              "git checkout -q main");
    assert_string_equal(subject(s, url, "refs/pull/7/head"), "seven");
    assert_string_equal(subject(s, url, id), "eight");
    const char *absent = "0123456789012345678901234567890123456789";
    assert_contains(refused(s, (source_request){.url = url, .ref = absent}, STATUS_USAGE), absent);
}

static void without_the_remote_only_a_known_commit_resolves(void **state)
{
    const playground *s = *state;
    server *running = serve(s);
    source_request request = {.url = running->url};
    const char *commit = resolved(s, request).commit;
    shell(s, "rm -rf origin");
    assert_contains(refused(s, request, STATUS_NO_ANSWER), "cannot fetch https://127.0.0.1");
    request.ref = commit;
    source pinned = resolved(s, request);
    assert_contains(pinned.warnings.items[0], "using the mirror's copy");
    stop_server(running);
    check_out(s, &pinned);
    assert_prints(s, "cat out/file", "two");
}

static void a_damaged_mirror_is_fetched_again(void **state)
{
    static const char *const damages[] = {
        "echo junk >packed-refs",
        "rm -f objects/pack/*",
        "for f in objects/pack/*.pack; do chmod +w $f; truncate -s 40 $f; done",
    };
    const playground *s = *state;
    const char *url = serve(s)->url;
    subject(s, url, NULL);
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        shell(s, text_format(s->a, "cd state/mirrors/*.git; %s", damages[i]));
        assert_string_equal(subject(s, url, NULL), "two");
    }
}

/* The newest commit's files are whole, but `git describe` in a build would fail. */
static void damage_to_old_history_heals_too(void **state)
{
    const playground *s = *state;
    const char *url = serve(s)->url;
    shell(s, "git -C origin tag -d v1");
    subject(s, url, NULL);
    shell(s, "ls state/mirrors/*.git/objects/pack/* >first; commit origin three");
    subject(s, url, NULL);
    shell(s, "xargs rm -f <first");
    assert_string_equal(subject(s, url, NULL), "three");
    assert_prints(s, "git -C out log --format=%s", "three\ntwo\none");
}

/* The server sends the new file as a change to the old one, which no reference shows as damaged. */
static void a_damaged_base_of_a_change_heals(void **state)
{
    const playground *s = *state;
    const char *url = serve(s)->url;
    shell(s, "seq 50000 >origin/numbers; commit origin three");
    subject(s, url, NULL);
    shell(s, "for f in state/mirrors/*.git/objects/pack/*.pack; do chmod +w $f\n"
             "dd if=/dev/zero of=$f bs=1 seek=30000 count=64 conv=notrunc status=none; done\n"
             "echo more >>origin/numbers; commit origin four");
    assert_string_equal(subject(s, url, NULL), "four");
    assert_prints(s, "cmp origin/numbers out/numbers", "");
}

static void credentials_reach_submodules_and_nothing_else(void **state)
{
    const playground *s = *state;
    const char *address = serve(s)->address;
    shell(s, "new leaf; new lib; git -C lib submodule -q add ../leaf; commit lib lib\n"
             "git -C origin submodule -q add ../lib; commit origin top");
    const char *url = text_format(s->a, "https://ada:top%%2Fsecret@%s/private/origin", address);
    source pinned = resolved(s, (source_request){.url = url});
    check_out(s, &pinned);
    assert_string_equal(pinned.url, text_format(s->a, "https://%s/private/origin", address));
    assert_prints(s, "cat out/lib/leaf/file; git -C out status --porcelain", "leaf");
    unit_file(s->a, s->root, "state/record",
              document_dump(s->a, document_own(s->a, record_to_json(&pinned, source_fields))));
    const struct {
        const char *password;
        status status;
        const char *message;
    } cases[] = {{"wrong-secret", STATUS_NO_ANSWER, "refused those given"},
                 {"top/secret", STATUS_USAGE, "%2F"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        source_request request = {.url =
                                      text_replace(s->a, url, "top%2Fsecret", cases[i].password)};
        const char *message = refused(s, request, cases[i].status);
        assert_contains(message, cases[i].message);
        unit_file(s->a, s->root, text_format(s->a, "state/message%zu", i), message);
    }
    assert_prints(s, "find state out -name '*secret*'; grep -rl secret state out || true", "");
}

static void a_remote_may_not_name_a_local_submodule(void **state)
{
    const playground *s = *state;
    const char *url = serve(s)->url;
    shell(s, "new lib; git -C origin submodule -q add \"$PWD/lib\"; commit origin top");
    assert_contains(refused(s, (source_request){.url = url}, STATUS_NO_ANSWER),
                    "submodule lib: a remote repository may not name the local path");
}

static void the_certificate_must_be_trusted(void **state)
{
    const playground *s = *state;
    const char *url = serve(s)->url;
    unsetenv("SSL_CERT_FILE");
    assert_contains(refused(s, (source_request){.url = url}, STATUS_NO_ANSWER), "GIT_SSL_CAINFO");
    setenv("SSL_CERT_FILE", path_join(s->a, s->root, "absent.pem"), 1);
    assert_contains(refused(s, (source_request){.url = url}, STATUS_NO_ANSWER), "absent.pem");
    setenv("GIT_SSL_CAINFO", path_join(s->a, s->root, "certificate.pem"), 1);
    assert_string_equal(subject(s, url, NULL), "two");
}

static void the_proxy_comes_from_the_environment(void **state)
{
    const playground *s = *state;
    const server *running = serve(s);
    const char *proxy = text_format(s->a, "http://%s", running->proxy);
    const char *cases[][3] = {
        {proxy, "example.org", "CONNECT"}, {proxy, "127.0.0.1", "GET"}, {"", "", "GET"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv("https_proxy", cases[i][0], 1);
        setenv("no_proxy", cases[i][1], 1);
        assert_string_equal(subject(s, running->url, NULL), "two");
        assert_prints(s, "head -n1 requests | cut -d' ' -f1; rm requests", cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_mirror_follows_its_remote),
        STAGE_TEST(only_what_is_new_is_fetched),
        STAGE_TEST(commits_on_no_branch_are_fetched),
        STAGE_TEST(without_the_remote_only_a_known_commit_resolves),
        STAGE_TEST(a_damaged_mirror_is_fetched_again),
        STAGE_TEST(damage_to_old_history_heals_too),
        STAGE_TEST(a_damaged_base_of_a_change_heals),
        STAGE_TEST(credentials_reach_submodules_and_nothing_else),
        STAGE_TEST(a_remote_may_not_name_a_local_submodule),
        STAGE_TEST(the_certificate_must_be_trusted),
        STAGE_TEST(the_proxy_comes_from_the_environment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
